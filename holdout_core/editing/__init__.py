"""What the dashboard's controls do to a study. Each function takes a study and gives the changed one."""
