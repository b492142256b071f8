"""What the team's screens and commands do: assign pages, measure agreement and make gold."""
