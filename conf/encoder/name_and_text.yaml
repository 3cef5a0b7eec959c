_target_: pairlab.encoders.NameAndText
name_model: ${.text_model}
text_model: sentence-transformers/all-MiniLM-L6-v2
