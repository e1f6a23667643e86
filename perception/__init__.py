"""Turns files and sensor data into observations."""
