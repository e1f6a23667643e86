"""Long work as durable jobs: submitting them, and the workers that run them. See docs/jobs.md."""
