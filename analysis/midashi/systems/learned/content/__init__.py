"""The main content: each line is guessed, and then judged knowing the guesses around it."""
