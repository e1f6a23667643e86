"""What runs in the sandbox. It is mounted there alone, so it imports nothing of ours but itself."""
