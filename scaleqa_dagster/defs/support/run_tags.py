"""The tags of the runs that the command line and the sensors launch."""

POSITION_TAG = (
    "scaleqa/position"  # Its place in the order of the jobs. A run without it was launched by hand.
)
COMMAND_TAG = "scaleqa/command"  # A command launched it, and launches the next itself.
TRAINING_TAG = "scaleqa/may_train"  # It follows from a refresh, so later runs may train what is missing.
