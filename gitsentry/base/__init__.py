"""What every layer needs: errors, disk, text, times and path patterns."""
