"""Side rules by DP: branch and bound on priced rows, or for a row of blanks on its words."""
