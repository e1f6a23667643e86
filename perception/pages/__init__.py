"""Web pages, measured in a real Chromium. Every length here is in CSS pixels."""
