"""rowsolver grade."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag, option
from rowsolver.cli.console import notice, print_json, print_table, print_words, progress
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.cli.streams import outlive_the_reader
from rowsolver.errors import InputError
from rowsolver.files.atomic import make_folder, write_text
from rowsolver.files.columns import counted
from rowsolver.files.escaping import printable
from rowsolver.seeded import DEFAULT_SEED, GRADED_ROUNDS, Settings

if TYPE_CHECKING:
    from rowsolver.course.exam import Exam
    from rowsolver.course.ranking import Place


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
    feedback: Annotated[Path | None, option("DIR", "Write a page for each student.")] = None,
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
    from rowsolver.course.feedback import write_feedback
    from rowsolver.course.finding.students import find_submissions
    from rowsolver.course.grading import grade_all
    from rowsolver.course.ranking import ranked, student_named, with_marks
    from rowsolver.course.records import ranking_csv
    from rowsolver.course.running.supervisor import Allowance
    from rowsolver.course.saved import SavedResults, results_file

    rules, settings = options.rules(), Settings(patlen, rounds, mb, bp)
    limits.require_between("memory-limit", memory_limit, 1)
    limits.require_between("jobs", jobs, 1)
    if output and output.suffix.lower() != ".csv":
        raise InputError(f"the ranking is CSV, so the name of {output} must end in .csv")
    if resume and not output:
        raise InputError("--resume needs the --output of the run to take up")
    written = {"--output": output, "the saved results": output and results_file(output)}
    arg.require_apart(written, *options.files_read(), ("--input", file))
    patterns = None
    if file is not None:
        arg.refuse_with(context, "with --input", "seed", "rounds", "patlen", "mb", "bp")
        patterns = tuple(options.patterns(None, file))
        settings = Settings(max(map(len, patterns)), len(patterns))

    with TemporaryDirectory(prefix="rowsolver-", ignore_cleanup_errors=True) as scratch:
        ours = [path for path in (feedback, *written.values()) if path]
        submissions = find_submissions(hand_ins, Path(scratch), ignored=ours)
        half = None if half_marks is None else student_named(half_marks, submissions)
        if feedback:
            make_folder(feedback)
            outlive_the_reader()
        allowance = Allowance(time_limit, memory_limit)
        exam = Exam(Paper(options.load(), rules, seed, settings, allowance, patterns))
        saved = SavedResults(output, exam.summary(), resume) if output else None
        shrinks = bool(output or feedback or len(submissions) == 1)
        coming = grade_all(
            exam, submissions, Path(scratch), jobs=jobs, saved=saved, shrinks=shrinks
        )
        grades = []
        try:
            with closing(coming), progress("Students", len(submissions)) as show_done:
                for each in coming:
                    grades.append(each)
                    show_done(len(grades))
        except KeyboardInterrupt:
            _print_ranking(exam, ranked(grades), as_json, in_detail=False)
            advice = " Add --resume to go on from here." if saved else ""
            notice(f"That is {len(grades)} of {counted(len(submissions), 'student')}.{advice}")
            raise
        places = ranked(grades)

    try:
        places = with_marks(places, half) if half else places
    finally:  # hours of results are worth having without marks too
        if output:
            write_text(output, ranking_csv(places))
        if feedback:
            write_feedback(feedback, exam, places)
        _print_ranking(exam, places, as_json, in_detail=len(places) == 1)
    if failures := sum(not each.is_graded for each in grades):
        notice(f"The grader itself failed on {counted(failures, 'student')}: no total is given.")
        raise typer.Exit(1)


def _print_ranking(exam: "Exam", places: list["Place"], as_json: bool, in_detail: bool) -> None:
    from rowsolver.course.feedback import feedback_lines
    from rowsolver.course.records import place_record, ranking_table, round_record

    if as_json:
        for place in places:
            smallest = place.grade.smallest_loss
            print_json(
                **place_record(place),
                greedy=exam.greedy,
                same_as=place.same_as,
                smallest_loss=smallest and round_record(smallest),
                rows=[round_record(played) for played in place.grade.rounds],
                word_list=exam.paper.words.name,
            )
        return
    print_words(exam.paper.words)
    print(f"{exam}.\n")
    for line in feedback_lines(exam, places[0].grade) if in_detail else ():
        print(printable(line))
    print_table(*ranking_table(places))
    notes = [f"{p.grade.submission.key}: {note}" for p in places for note in p.notes]
    for line in ["", *notes] if notes else ():
        print(printable(line))
