"""The multi-channel transformer of Camgoz, Koller, Hadfield and Bowden (2020), whose equations are cited."""
