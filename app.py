"""The dashboard: streamlit run app.py"""

from pages.parts.shell import run_shell

run_shell()
