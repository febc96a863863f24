apiVersion: v2  # want "at most 1024 KiB"
name: digests
version: 1.0.0
