_target_: pairlab.encoders.SentenceEncoder
model: sentence-transformers/all-MiniLM-L6-v2
