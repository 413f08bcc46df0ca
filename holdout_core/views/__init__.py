"""Results -> maps, charts, tables, sentences, the story and the report. No Streamlit here."""
