from acton_platform.cli.app import main

main()
