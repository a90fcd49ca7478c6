"""What texts say about each topic. docs/opinions.md describes the method.

`matcher` cuts clauses and finds topics in them, `judge` labels each mention, and `opinion_table`
gives the results as a table. `discovery` finds topics in a sample, which `sampling` draws.
"""
