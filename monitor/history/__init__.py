"""What happened while nobody looked: `babysit history`."""
