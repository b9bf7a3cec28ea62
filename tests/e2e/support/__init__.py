"""What the end-to-end tests share. It reads caseprof's output without any of caseprof's code."""
