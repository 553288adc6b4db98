"""Studies from the literature. Each is a script that uses only public names: copy one, change it and run it."""
