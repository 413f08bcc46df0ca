"""What is fitted in each fold: a file per kind behind `Model`, and the preprocessing that they share."""
