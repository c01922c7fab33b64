"""No processor is named: the machine's own compiler is the only one."""

HOST_CONSTRAINTS = ["@platforms//os:linux"]
