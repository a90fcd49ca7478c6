"""From texts without labels to a model, one answer at a time. It keeps no state.

`dealing` splits a file's texts, `lesson` is all that the user has said, `pupil` learns from it,
`asking` chooses the next texts, `marking` says how well it goes, and `worksheet` is the file with
labels, from which the work can go on.
"""
