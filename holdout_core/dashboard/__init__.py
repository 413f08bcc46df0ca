"""What uploads, controls and gestures do to a stored study, and its background runs. No Streamlit here."""
