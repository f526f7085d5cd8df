"""Assignments: the files that a student starts from, and the marking of what they hand in.

`starter` writes the starting files. To follow the `check` command, read in this order:

1. `rubric` and `marking_scheme` say which parts earn marks.
2. `submission_finder` sorts a download into a `Submission` for each student.
3. `marking` starts an `examiner` process for each, which runs the `*_checks` modules.
4. `report`, `grade_entry` and `output_files` show and save the marks.
"""
