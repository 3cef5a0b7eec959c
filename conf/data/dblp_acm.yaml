_target_: pairlab.data.readers.magellan.read
name: dblp_acm
split: published # or records, or matches_only
