"""What the rest needs from the machine: compiled kernels, threads, memory, files and progress."""
