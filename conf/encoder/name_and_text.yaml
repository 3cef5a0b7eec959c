_target_: pairlab.encoders.NameAndText
name_model: sentence-transformers/all-MiniLM-L6-v2
text_model: sentence-transformers/all-MiniLM-L6-v2
