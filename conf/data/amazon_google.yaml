_target_: pairlab.data.readers.magellan.read
name: amazon_google
split: published # or records, or matches_only
