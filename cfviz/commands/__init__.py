"""The subcommands of the cfviz command."""
