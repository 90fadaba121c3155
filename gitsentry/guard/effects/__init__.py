"""What a command would destroy, and whether a save point can bring it back."""
