"""The cross-checker: cases, grades and diagnoses for anyone's solver."""
