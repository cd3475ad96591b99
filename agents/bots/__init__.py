"""Users' own bots.

naming       the parts of a Python bot's name: `file.py:Class:key=value`
sources      a bot's Python, from a file as people hand it in
cells        a notebook's cells, or the script exported from them, as plain Python
notebooks    running that Python as Jupyter would
keys         keeping keys out of names, errors and output
home         its own modules and its working folder
watching     seeing which files it reads
data         those files' digests, which tell when it has changed
scope        what makes a bot see its own folder and modules, and no other bot's
loading      a Python bot in this process
folders      walking a folder of bots
submissions  the bots in a folder or a zip
archives     unpacking a zip within limits
programs     how to start a bot in a process of its own
"""
