"""Images, depth and video as metric observations. torch is imported only when a model is loaded."""
