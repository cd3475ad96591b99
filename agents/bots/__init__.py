"""Users' own bots.

naming       the parts of a Python bot's name: `file.py:Class:key=value`
sources      a bot's Python, from a file as people hand it in
cells        a notebook's cells, or the script exported from them, as plain Python
notebooks    running that Python as Jupyter would
keys         keeping keys out of names, errors and output
used_files   the modules and data that a bot uses, found without running it
scope        what makes a bot see its own folder and modules, and no other bot's
loading      a Python bot in this process
submissions  the bots in a folder or a zip
archives     unpacking a zip within limits
programs     how to start a bot in a process of its own
"""
