"""The Streamlit pages. Nothing else draws."""
