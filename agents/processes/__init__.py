"""Users' bots in processes of their own. This contains a bot's faults; it is no sandbox.

referee     plays games with such bots, and turns their faults into forfeits
standalone  such a bot as a plain agent, for an env's opponent
protocol    the JSON lines that a bot is sent and answers
pipes       one bot's process: limits on its time, memory and output
echo        passing on what a bot prints
launcher    our end of the keeper
keeper      the process that starts every bot and outlives none
host        speaks the protocol for a Python bot
"""
