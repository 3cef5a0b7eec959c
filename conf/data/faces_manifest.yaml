_target_: pairlab.data.readers.faces.read
manifest: faces.csv
features: hog
query: null
distractors: false
