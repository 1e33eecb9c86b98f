package layout

// resumeAndControlGuards decide what may be started, answered or signalled one process at a time.
var resumeAndControlGuards = []guard{
	// What may not be done on the host for a session in a container.
	in("model/act", survivors{
		"whyNotOnHost": 2, // the hint
	}, "TestAnAgentInAContainerIsJudgedAndStoppedFromTheHost", "TestAvailableJudgesByThePublicRow"),

	// Resume.
	in("model/act", survivors{
		"checkEnoughTerminals": 1, // refusing more than need be
		"planAllDown":          1, // which reason is given
	}, "TestResumeNeedsATerminalForEachSession", "TestResumeDownSkipsWhatDiedLongAgo",
		"TestAResumeMakesWayOnlyForItsOwnSession", "TestResumingAllThatAreDownIsNotDoneIfOneStaysDown"),
	in("model/act", survivors{
		"resolveOnRecord": 4, // which refusal is given, and a record that cannot be read
	}, "TestResumeTakesNoLoosePrefixOfAConversation", "TestAConversationThatWasNeverSeenGoesByItsTitle"),
	in("model/act", survivors{
		"resumeAction.Available": 3, // the hint, and claims after the first, which vacate checks too
		"whyStillOwned":          1, // the hint
		"vacate":                 2, // another agent with the same id, and a dead claim outside the home
	}, "TestAvailableJudgesByThePublicRow", "TestAResumeMakesWayOnlyForItsOwnSession", "TestResumeNeverGuessesAConversation",
		"TestResumeIsRefusedWhileAnyOwnerMayLive", "TestResumeSaysWhyItCannot",
		"TestAnOwnerThatCameDuringTheStopEndsTheResume"),
	in("model/act", survivors{
		"checkNotOpenIn": 8, // agents that write no claims, locks in the same folder, and an owner that had switched
	}, "TestAResumeMakesWayOnlyForItsOwnSession", "TestResumeNeverGuessesAConversation"),
	in("model/act", survivors{
		"replace": 1, // a second owner
	}, "TestAClaimWithNoOwnerToStopDirectsNoSignal", "TestAResumeMakesWayOnlyForItsOwnSession",
		"TestReplaceKeepsTheGuardsOfStop"),
	in("model/act", survivors{
		"resumeRow": 11, // checks that others repeat; the flags, secrets and run name that the launch carries over
	}, "TestAResumeMakesWayOnlyForItsOwnSession", "TestResumeSaysWhyItCannot", "TestAnotherUsersClaimIsNeitherReapedNorResumed",
		"TestAMissingProgramIsFoundOutBeforeAnythingIsTouched",
		"TestAFlagThatCannotBeRepeatedRefusesTheResumeUnlessItIsForced"),
	in("model/act", survivors{
		"resumeOne": 5, // what follows a launch that succeeded
	}, "TestResumeYieldsToAnotherUnderWay", "TestWithNoLockToTakeNothingIsReapedOrResumed",
		"TestAResumeMakesWayOnlyForItsOwnSession"),
	in("model/act", survivors{
		"resumePlanner.resume": 11, // where the launch goes, and what follows one that succeeded
		"makeWay":              4,  // the note in the ledger, and work that is only saved
	}, "TestAResumeMakesWayOnlyForItsOwnSession", "TestResumeNeedsATerminalForEachSession", "TestReplaceKeepsTheGuardsOfStop",
		"TestAnOwnerThatCameDuringTheStopEndsTheResume"),
	in("model/act", survivors{
		"findProgram":           3, // a program given by its path, and a relative entry of PATH
		"tmuxLauncher.Describe": 1, // refusing although tmux is there
	}, "TestAMissingProgramIsFoundOutBeforeAnythingIsTouched", "TestResumeNeedsATerminalForEachSession"),

	// What an answer or a prompt may reach.
	in("model/act", survivors{"checkShownWhole": 0, "checkMayContact": 0, "checkApproved": 0},
		"TestOnlyARequestThatCanBeShownIsApproved", "TestNoAgentAnswersItselfOrAnotherUsers", "TestAStepMustBeTheApprovedOne"),
	in("proc/tmux", survivors{
		"rowPattern": 2, // a control character or a broken one, which tmux does not give in a row
	}, "TestAKeyGoesOnlyToTheScreenThatWasRead"),
	in("proc/screen", survivors{"Spells": 0}, "TestRowsSpellOnlyTheirOwnText"),
	in("locks/agents/claude", survivors{
		"answerKey": 0, "checkInputEmpty": 0,
		"findDialog":      1, // a blank screen
		"checkInputHolds": 1, // with no input box, it refuses in other words
	}, "TestOnlyTheRequestsOwnDialogIsAnswered", "TestOnlyAnEmptyInputBoxTakesAPrompt"),

	// Which one process of a tree may be stopped.
	in("model/act", survivors{
		"checkNotSpared":   0,
		"checkPartOfATree": 7, // other words or another code for the same refusal; a row outside the scope
		"isAgent":          6, // an owner that is not the agent's program, what it runs under, and a process that has just gone
	}, "TestAPortOfAnAgentOrADaemonIsRefused", "TestAPortIsFreedAndItsAgentGoesOn", "TestALeftoverGivesUpItsPort",
		"TestAPortThatIsNotJustOneSessionsIsRefused"),

	// Who may signal whom inside a fence.
	in("proc/fence", survivors{"judge": 0, "objection": 0, "isAtOrUnder": 0, "inTree": 0, "isAgent": 0, "runsAgentOf": 0},
		"TestWhoMaySignalWhom", "TestACommandThatResetItsLimitsStillHasItsTree"),

	// The name of a run.
	in("model/run", survivors{
		"release":    0,
		"takeName":   2, // a state folder that cannot be locked; a pid that is no process does not run either
		"releaseFor": 1, // a name that another run has taken meanwhile
	}, "TestANameIsTakenOverOnlyFromARunThatIsGoneHere", "TestANameIsTakenWhileAnyPartOfItsRunIsThere",
		"TestARunReleasesOnlyItsOwnFile"),
}
