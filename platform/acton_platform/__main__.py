from acton_platform.cli import main

main()
