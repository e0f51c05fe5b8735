"""One module per command, holding a function of its name. Heavy imports go inside it, so that help is instant."""
