_target_: pairlab.data.readers.magellan.read
name: abt_buy
split: published # or records, or matches_only
