"""Look several turns ahead: each player's chances, the best moves that can be found, and the `search` bot."""
