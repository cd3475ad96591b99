"""How rules become machine code: the kernel cache, linking, vector lanes and threads."""
