"""rowsolver grade."""

from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag, option
from rowsolver.cli.console import notice, progress
from rowsolver.cli.grade_output import print_found, print_ranking, tell_unowned
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.cli.streams import outlive_the_reader
from rowsolver.errors import InputError
from rowsolver.files.atomic import write_text
from rowsolver.files.columns import counted
from rowsolver.files.escaping import printable
from rowsolver.seeded import DEFAULT_SEED, GRADED_ROUNDS, Settings


@with_groups
def grade(
    context: typer.Context,
    hand_ins: Annotated[
        list[Path], argument("FILE_FOLDER_OR_ZIP", "A class's download, folders or files.")
    ],
    seed: arg.Seed = DEFAULT_SEED,
    rounds: arg.Rounds = GRADED_ROUNDS,
    patlen: arg.Patlen = Settings.patlen,
    mb: arg.Mb = Settings.mb,
    bp: arg.Bp = Settings.bp,
    file: arg.Input = None,
    time_limit: Annotated[
        float, arg.time_limit_option("For each hand-in, all rounds.")
    ] = limits.HAND_IN_SECONDS,
    memory_limit: Annotated[int, option("MB", "For each hand-in.")] = limits.HAND_IN_MEGABYTES,
    jobs: Annotated[int, option("N", "Hand-ins to run at once.")] = 1,
    output: Annotated[
        Path | None, option("FILE", "Write the ranking as .csv, and save results beside it.")
    ] = None,
    resume: Annotated[
        bool, flag("--resume", "Run only what --output's saved results lack.")
    ] = False,
    half_marks: Annotated[
        str | None, option("STUDENT", "Give marks; this student gets 10 of 20.")
    ] = None,
    feedback: Annotated[
        Path | None, option("DIR|NAME.zip", "Write a page for each student.")
    ] = None,
    dry_run: Annotated[bool, flag("--dry-run", "Show who is who, and run nothing.")] = False,
    roster: Annotated[Path | None, option("FILE", "The class list, to match students to.")] = None,
    gradebook: Annotated[
        Path | None, option("FILE", "A roster from which to write NAME.upload.csv.")
    ] = None,
    assignment: Annotated[str | None, option("TITLE", "The gradebook's column.")] = None,
    only: Annotated[
        list[str] | None, option("STUDENT", "Grade this one again, and keep the rest. Repeatable.")
    ] = None,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Grade one hand-in or a whole class as the course does.

    This RUNS OTHER PEOPLE'S CODE with your rights, and is not a security sandbox. Use a container
    or a virtual machine for code that you do not trust.

    \b
    Example:
      rowsolver grade hand-in --output ranking.csv --feedback pages
    """
    from rowsolver.course.exam import Exam, Paper
    from rowsolver.course.finding.students import find_submissions
    from rowsolver.course.grading import grade_all
    from rowsolver.course.ranking import ranked, student_named, with_marks
    from rowsolver.course.results import Transcript
    from rowsolver.course.resuming import Resumed
    from rowsolver.course.returning.feedback import is_zip, require_room_for, write_feedback
    from rowsolver.course.returning.gradebook import Gradebook, upload_file
    from rowsolver.course.returning.records import ranking_csv
    from rowsolver.course.returning.roster import Matching, Roster
    from rowsolver.course.saved import SavedResults, alone_with, results_file
    from rowsolver.running.answers import Status
    from rowsolver.running.supervisor import Allowance

    rules, settings = options.rules(), Settings(patlen, rounds, mb, bp)
    limits.require_between("memory-limit", memory_limit, 1)
    limits.require_between("jobs", jobs, 1)
    if output and output.suffix.lower() != ".csv":
        raise InputError(f"the ranking is CSV, so the name of {output} must end in .csv")
    if resume and not output:
        raise InputError("--resume needs the --output of the run to take up")
    if gradebook:
        arg.refuse_with(context, "with --gradebook, which is the roster", "roster")
        if half_marks is None and not dry_run:
            raise InputError("--gradebook needs marks, so give --half-marks STUDENT")
    else:
        arg.refuse_with(context, "without --gradebook", "assignment")
    written = {"--output": output, "the saved results": output and results_file(output)}
    written["the upload file"] = upload = gradebook and upload_file(gradebook)
    written["--feedback"] = feedback if feedback and is_zip(feedback) else None
    listed = gradebook or roster
    read = [("--input", file), ("the class list", str(listed or ""))]
    read += [("a download", str(path)) for path in hand_ins]
    arg.require_apart(written, *options.files_read(), *read)
    class_list = Roster(listed) if listed else None
    book = Gradebook(class_list, assignment) if class_list and gradebook else None
    patterns = None
    if file is not None:
        arg.refuse_with(context, "with --input", "seed", "rounds", "patlen", "mb", "bp")
        patterns = tuple(options.patterns(None, file))
        settings = Settings(max(map(len, patterns)), len(patterns))

    with ExitStack() as stack:
        folder = TemporaryDirectory(prefix="rowsolver-", ignore_cleanup_errors=True)
        scratch = Path(stack.enter_context(folder))
        ours = [path for path in (feedback, listed, *written.values()) if path]
        found = find_submissions(hand_ins, scratch, ignored=ours)
        for line in filter(None, (found, book)):
            notice(printable(str(line)))
        if dry_run:
            matching = class_list and Matching(class_list, found.submissions)
            print_found(found, matching.everyone() if matching else found.submissions, as_json)
            return
        tell_unowned(found)
        if feedback:
            require_room_for(feedback)
            outlive_the_reader()
        if output:
            stack.enter_context(alone_with(output))
        allowance = Allowance(time_limit, memory_limit)
        exam = Exam(Paper(options.load(), rules, seed, settings, allowance, patterns))
        saved = SavedResults(output, exam.summary(), resume or bool(only)) if output else None
        resumed = Resumed(found.submissions, saved)
        matching = class_list and Matching(class_list, resumed.submissions)
        everyone = matching.everyone() if matching else resumed.submissions
        half = None if half_marks is None else student_named(half_marks, everyone)
        if only:
            resumed.run_only({student_named(name, everyone).key for name in only})
        if saved:
            saved.begin()
            stack.callback(saved.rewrite)
        known = resumed.transcripts
        waiting = [each for each in resumed.submissions if each.key not in known]
        grades = [exam.grade(s, known[s.key]) for s in resumed.submissions if s.key in known]
        shrinks = bool(output or feedback or len(waiting) == 1)
        coming = grade_all(exam, waiting, scratch, jobs=jobs, saved=saved, shrinks=shrinks)
        count = len(resumed.submissions)
        try:
            with closing(coming), progress("Students", count) as show_done:
                for each in coming:
                    grades.append(each)
                    show_done(len(grades))
        except KeyboardInterrupt:
            print_ranking(exam, ranked(grades), as_json, in_detail=False)
            advice = " Add --resume to go on from here." if saved else ""
            notice(f"That is {len(grades)} of {counted(count, 'student')}.{advice}")
            raise
        if matching:
            grades = [replace(g, submission=matching.marked(g.submission)) for g in grades]
            grades += [exam.grade(s, Transcript(stopped=s.trouble)) for s in matching.absentees()]
        places = ranked(grades)
        try:
            places = with_marks(places, half) if half else places
        finally:  # hours of results are worth having without marks too
            if output:
                write_text(output, ranking_csv(places))
            print_ranking(exam, places, as_json, in_detail=len(places) == 1)
            if book and upload and matching and places[0].mark is not None:
                write_text(upload, book.upload(marks := matching.marks(places)))
                notice(f"Wrote {counted(len(marks), 'mark')} to {upload}.")
            if feedback:
                write_feedback(feedback, exam, places)

    unmatched = matching.problems if matching else {}
    for key, problem in unmatched.items():
        notice(printable(f"{key}: {problem}" + " Enter this mark by hand." * bool(book)))
    if failures := sum(each.trouble.status == Status.NOT_GRADED for each in grades):
        notice(f"{counted(failures, 'student')} could not be graded: no total is given.")
    raise typer.Exit(1 if failures or (book and unmatched) else 0)
