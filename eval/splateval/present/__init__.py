"""Tables, the regression gate, the HTML report and figures, all from stored results."""
