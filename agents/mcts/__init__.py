"""`mcts` or `mcts:SIMULATIONS`: information-set tree search, guided by the game's best script. It needs no training."""
