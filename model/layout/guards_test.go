package layout

// guard names functions that keep agentwall from harming a process or a file, and the tests that must notice when one is broken.
type guard struct {
	dir       string
	functions survivors
	// tests run in this order until one fails. They may be in any package.
	tests []string
}

// survivors has, for each function, the exact number of its mutants that the tests do not notice.
// A comment says what those are.
type survivors map[string]int

func in(dir string, functions survivors, tests ...string) guard { return guard{dir, functions, tests} }

var guards = []guard{
	// The verdict.
	in("locks", survivors{
		"Judge": 0, "rules": 0, "writtenInSandbox": 0, "ticksMatch": 0, "otherBoot": 0, "vouched": 0, "sameHost": 0, "expired": 0,
		"predatesBoot": 0, "contrarySign": 0, "startOffset": 0,
	}, "TestVerdictTable", "TestVerdictAtTheEdgesOfItsRules", "TestVerdictAcrossNamespaces", "TestExpiry",
		"TestVerdictYieldsToProofFromAContainer"),

	in("locks", survivors{"provenInContainer": 0, "mayHaveWritten": 0, "wasOwner": 0, "otherNamespace": 0},
		"TestVerdictYieldsToProofFromAContainer"),

	// The one signal, and the pidfd that pins its process.
	in("proc", survivors{
		"CheckPID": 0,
		"ParsePID": 3, // a later check refuses the same text in other words
	}, "TestParsePID"),
	in("proc", survivors{
		"pin":      0,
		"verified": 2, // closing a pidfd that was never opened; an absent process fails the identity check too
	}, "TestSignalArrivesWhereNoPidfdCanBeOpened", "TestTrustAPidReusedAfterSignalsOwnCheckIsNotHit", "TestSignalLeavesNoPidfdOpen",
		"TestSignalNeverTakesItsOwnProcess", "TestSignalTakesAZombieForGone", "TestSignalRefusesNumbersThatMeanMany",
		"TestSignalSaysThatAHiddenProcessIsNotGone", "TestSignalHitsOnlyTheIdentity"),

	// The one removal, and the way back.
	in("locks", survivors{
		"Remove":   1, // waiting when nothing was set aside
		"setAside": 1, // a failed rename, which the next comparison catches
		"finish":   1, // a failed unlink
		"verify":   3, // a file that is unread, or not held open, gives the same answer further on
		"locked":   1, // a failed query for locks
	}, "TestAChangedFileNeverLosesItsName", "TestRemoveSparesAFileThatWasTouchedOrGivenAway",
		"TestRemoveSparesAFileUnderARecordLock", "TestRemoveWaitsOutTheQuarantine", "TestRemoveSparesASuccessor",
		"TestOnNFSASuccessorThatComesMidwaySurvives", "TestGroupsShareTheAgentsOwnLockAndReleaseIt",
		"TestRemoveYieldsToTheAgentsOwnLock"),
	in("locks", survivors{
		"isAside": 0, "giveFolderName": 0,
		"PutBack":         1, // a folder that cannot be opened
		"renameExclusive": 1, // a real file system without the call
		"takeName":        2, // a failed link or unlink, where the next call fails too
		"giveName":        4, // errors that the next call gives too, and the longer way to the same result
	}, "TestPutBackNeverOverwrites", "TestPutBackStaysInItsFolder", "TestPutBackTakesOnlyNamesOfOurOwn",
		"TestAFileLeftUnderBothNamesKeepsOnlyItsOwn", "TestAFileThatCouldNotBePutBackIsNotSetAside",
		"TestOnNFSASuccessorThatComesMidwaySurvives", "TestOnNFSFilesGoAndComeBackWithoutOverwriting"),
	in("locks", survivors{
		"Restore":    1, // a copy that could not be written has no name to give
		"Obstacle":   1, // a folder that cannot be written, which root never meets
		"folder.has": 1, // a file that cannot be read has another mtime too
	}, "TestOnlyAnExactCopyCountsAsRestored", "TestACopyThatCannotBeWrittenGivesItsRealCause", "TestRestore"),

	// The programs at which a tree ends.
	in("locks/agents", survivors{
		"makesMaster": 0,
		"BoundaryOf":  1, // no script is not called supervisord either
	}, "TestABoundaryIsToldFromItsLookalikes", "TestAShortNameCountsOnlyIfTheExecutableBearsItOut",
		"TestBoundariesAreKnownByTheirPrograms"),

	// What a scan adds to the verdict.
	in("model/scan", survivors{
		"whyNoSignal": 4, // an owner that has just gone; root's file, and a user's own, in tests that run as root
	}, "TestATreeEndsAtItsBoundaries", "TestAFileThatOthersCanWriteDirectsNoSignal",
		"TestStopRefusesAnotherUsersProcessAndFile"),
	in("model/scan", survivors{
		"judge.all": 5, // which of two reasons is given; a claim with no owner; when an empty file goes by its neighbour
	}, "TestATreeEndsAtItsBoundaries", "TestAContainerAndItsHostDoNotReapEachOthersRecords",
		"TestAStartingGjcHostKeepsEveryFileOfItsSession"),
	in("model/scan", survivors{
		"lockOn": 8, // reads that are only saved; a lock on a folder, a link or a registry
	}, "TestAMarkWithOnlyAnIDNeedsItsOwnerAccountedFor", "TestAKernelLockKeepsAClaimWhosePidIsGone"),
	in("model/rows", survivors{
		"Inspect": 4, // a pid with no process, and the field Agent
	}, "TestAStopPlansOnlyWhatItsTargetNames", "TestEditorsAndMultiplexersAreNeverTargets"),

	// Which processes are a session's.
	in("model/tree", survivors{
		"addService":          0,
		"add":                 5, // a child that was placed before its parent; kernel sessions and orders of rows that cannot occur
		"growOwners":          1, // an owner is always running
		"mayBeStoppedThrough": 1, // pid 1 is a service manager too
		"ServesMany":          1, // a shared owner is a server too
		"Boundary":            1, // the holder of a version lock
		"RunsUs":              2, // agentwall itself is always in the table, and is a boundary too
	}, "TestOnlyWhatOutlivedAnOwnerIsALeftover", "TestATreeEndsAtItsBoundaries",
		"TestADetachedProcessGoesOnlyToTheSessionThatStartedIt", "TestAKernelSessionCountsOnlyIfTheTreeMadeIt",
		"TestAProcessThatWasSeenStaysWithItsSession"),
	in("model/tree", survivors{
		"attribute": 0, "trace": 0, "traceSeen": 0, "startedByHost": 0, "markedThroughBoundary": 0,
		"adopt": 1, // an owner that carries its own session's mark
		"above": 1, // pid 1 has nothing above it
	}, "TestADetachedProcessGoesOnlyToTheSessionThatStartedIt", "TestAProcessThatWasSeenStaysWithItsSession",
		"TestOfSeveralMarksTheInnermostCounts", "TestAKernelSessionCountsOnlyIfTheTreeMadeIt",
		"TestAMarkWithOnlyAnIDNeedsItsOwnerAccountedFor"),
	in("model/tree", survivors{
		"innermostMark": 0, "deadOwnersByRecord": 0,
		"followMark":        1, // with no dead owner, no id is contested either
		"markedSessionOf":   2, // one process that owns sessions of two agents, or one with no id
		"deadOwnerOf":       1, // a dead owner with the mark's id leads where the mark alone does
		"deadOwnersByClaim": 1, // a claim always has a session
		"followSessionID":   1, // only a file's claim can be dead
	}, "TestAMarkWithAPidLeadsOnlyToItsOwnOwner", "TestAMarkWithOnlyAnIDNeedsItsOwnerAccountedFor",
		"TestOfSeveralMarksTheInnermostCounts", "TestABareMarkGoesByItsTerminal"),
	in("model/tree", survivors{
		"recallChildren": 0, "placeByTerminal": 0,
		"recall":           2, // what is known already agrees with the ledger, and a process that has gone is dropped later
		"recallSurvivors":  1, // a record with survivors has an owner
		"originByTerminal": 1, // an agent that has no session yet
		"compareTerminals": 1, // its caller has left out the terminals that differ
	}, "TestTheLedgerBridgesAGapInWatching", "TestABareMarkGoesByItsTerminal", "TestAMarkWithAPidLeadsOnlyToItsOwnOwner"),
	in("model/tree", survivors{
		"mayHaveLeftAChild":         2, // kernelSessionsMadeInTrees checks the same again
		"addKernelSessions":         2, // a boundary is ambiguous too; a zombie that no member is the parent of
		"kernelSessionsMadeInTrees": 6, // checks that repeat those of mayHaveLeftAChild; a tool's child that the owner adopts
	}, "TestAKernelSessionCountsOnlyIfTheTreeMadeIt"),

	// The ledger's transitions.
	in("model/ledger", survivors{
		"begin": 0, "markSwitched": 0, "Exited.apply": 0, "foreign": 0, "AwaitsLog": 0,
		"Seen.apply":   7, // a relaunched owner, and checks that others repeat
		"outdated":     1, // another owner's record is not current either
		"stillCurrent": 1, // a missing record has no owners either
	}, "TestSeenOpensARecordForEachNewOwner", "TestASlowScannerDoesNotUndoNewerNews",
		"TestAnOwnerThatSwitchesLeavesOnlyItsOwnSessions", "TestExitedNotesAnEndingUntilItIsLogged",
		"TestAStopThatNeverEndedExplainsOnlyWhatItCouldHaveCaused", "TestWatchersPoolTheSurvivorsThatEachHasSeen"),
	in("model/ledger", survivors{
		"StopEnded.apply": 0, "amendStopped": 0, "noteDismissal": 0, "dismissed": 0, "without": 0, "ResumeBegan.apply": 0,
		"Launched.apply": 0, "ResumeFailed.apply": 0,
		"amend":             1, // a missing record is foreign too
		"Restored.apply":    1, // a missing record has no owners either
		"Undismissed.apply": 3, // a pin set after the dismissal, and a nameless row that has an owner or a pin
	}, "TestActionsChangeOnlyWhatTheyAreAbout", "TestAResumeKeepsASessionDownUntilItIsBack",
		"TestAStopThatNeverEndedExplainsOnlyWhatItCouldHaveCaused", "TestUndoTakesBackADismissalAndNoLaterReap"),
	in("model/ledger", survivors{
		"closeAgents": 0, "closeOwn": 0,
		"RunEnded.apply": 1, // a missing record is older than the run too
	}, "TestARunClosesItsOwnRow", "TestARunClosesOnlyTheAgentsThatEndedWithIt"),
	in("model/ledger", survivors{
		"Settled.apply": 0, "complete": 0, "ownsLiveSession": 0, "unlogged": 0, "logEndings": 0, "endEvent": 0, "massDeath": 0,
		"groupEndings": 1, // the first ending is always long after the zero time
	}, "TestEndingsOfOneSecondAreOneEvent", "TestAnEndingIsLoggedOnceItsSecondHasPassed",
		"TestEndingsInAGapInWatchingGoTogetherOnlyWithTheWatcher"),
	in("model/ledger", survivors{"Fate": 0, "stoppedByUs": 0, "Signs.Cause": 0}, "TestFate", "TestFateAtTheEdgesOfItsRules",
		"TestAStopThatNeverEndedExplainsOnlyWhatItCouldHaveCaused", "TestActionsChangeOnlyWhatTheyAreAbout"),

	// Every action.
	in("model/act", survivors{
		"draft.apply": 0,
		"Core.Apply":  1, // an unknown action has a refused plan
	}, "TestARefusedPlanStaysRefused", "TestApplyJudgesAgain", "TestAResumeMakesWayOnlyForItsOwnSession",
		"TestResumeYieldsToAnotherUnderWay"),
	in("model/act", survivors{
		"draft.targets": 0, "checkAvailable": 0,
		"resolve":     1, // a path with a masked name
		"resolvePath": 9, // two claims with one name in one row; masked names; a link out of the home; the hint
	}, "TestATargetIsOneThingInThisHome", "TestAReapTakesOnlyWhatItsPlanNamed", "TestTargetsAreNeverNamesOrLoosePrefixes",
		"TestPidsThatMeanEverythingAreRefused", "TestStopRefusesWhatIsNotOurs", "TestARegistryIsNoTarget",
		"TestALiveSessionWithNoFileIsNotReaped"),
	in("model/act", survivors{"dismissAction.Available": 0, "pinAction.Available": 0}, "TestATargetIsOneThingInThisHome",
		"TestOnlyTheDeadAreDismissedAndOnlyConversationsPinned"),

	// Stop.
	in("model/act", survivors{
		"checkSignallable": 1, // only a service manager has these names
	}, "TestAStopPlansOnlyWhatItsTargetNames", "TestWhatIsNoProcessOfOursIsNotSignallable",
		"TestPidsThatMeanEverythingAreRefused", "TestAZombieOwnerIsStaleAndGetsNoSignal", "TestStopRefusesWhatIsNotOurs",
		"TestEditorsAndMultiplexersAreNeverTargets"),
	in("model/act", survivors{
		"whyNoSignal":        2, // the hint
		"checkClaimHasOwner": 1, // which refusal is given
	}, "TestAStopPlansOnlyWhatItsTargetNames", "TestAClaimWithNoOwnerToStopDirectsNoSignal",
		"TestPidsThatMeanEverythingAreRefused", "TestAVersionLockDirectsNoSignal", "TestAFileThatOthersCanWriteDirectsNoSignal",
		"TestAReusedPidGetsNoSignalAndOnlyItsFileGoes"),
	in("model/act", survivors{
		"planStopPID": 0, "requestedPID": 0,
		"chooseOwner":           4, // which refusal is given, and an owner that is listed twice
		"checkPIDNotInDeadLock": 1, // a live claim's owner is in a tree, and was let through above
	}, "TestAStopPlansOnlyWhatItsTargetNames", "TestARefusalNamesThePIDThatWasGiven", "TestPidsThatMeanEverythingAreRefused",
		"TestReplaceKeepsTheGuardsOfStop"),
	in("model/act", survivors{
		"checkHostsNoOthers": 0,
		"stopOwner":          3, // the agent's own way to stop; a process of the other owner in a whole stop
	}, "TestAStopPlansOnlyWhatItsTargetNames", "TestASharedDaemonIsNotStoppedForOneSession",
		"TestADaemonWithSessionsUnderItIsNotStopped", "TestStopRefusesWhatIsNotOurs", "TestStopEndsOneThreadOfASharedDaemon"),
	in("model/act", survivors{
		"stopPlanner.keepToApproved": 6, // narrowing too far, where the killer finds the same processes again
		"killer.look":                5, // an owner is enlisted already; a run's own finder; how often the killer looks
	}, "TestAStopFollowsItsTreeAndNoOther", "TestApplyRefusesANewOwnerOfTheSameSession"),
	in("model/act", survivors{
		"runStops":      5, // the summary, and a wait that changes no outcome
		"killer.result": 5, // the wording of steps and summary
	}, "TestAStopFollowsItsTreeAndNoOther", "TestABackgroundWorkerIsStoppedItsOwnWay", "TestASurvivorIsReported"),

	// Reap and undo.
	in("model/act", survivors{
		"owns": 1, // a folder that cannot be read
	}, "TestAUserOwnsTheirFilesAndWhatRootLeftInTheirFolder"),
	in("model/act", survivors{
		"termsOf": 0, "takesInconclusive": 0,
		"keeps":                6, // keeping more than need be, and which reason is given
		"whyKept":              1, // the hint
		"reapAction.Available": 3, // a row with no file
	}, "TestEachReasonToKeepAClaim", "TestAvailableJudgesByThePublicRow", "TestAReapTakesOnlyWhatItsPlanNamed",
		"TestInconclusiveClaimsGoOnlyOnTheirTerms", "TestSomeFilesAreNeverRemoved",
		"TestAnotherUsersClaimIsNeitherReapedNorResumed", "TestALiveSessionWithNoFileIsNotReaped",
		"TestAKernelLockKeepsAClaimWhosePidIsGone"),
	in("model/act", survivors{
		"reapPlanner.keepToApproved": 0,
		"reapAction.Apply":           2, // the summary
	}, "TestAReapTakesOnlyWhatItsPlanNamed", "TestANewOwnerBetweenPlanAndRemovalKeepsItsLock",
		"TestANamedReapThatLeavesAFileFallsShort"),
	in("model/act", survivors{
		"runReaps": 3, // a state folder that fails midway, and the copy of a file that stayed
		"copyAll":  1, // a file that cannot be read is not the same either
	}, "TestAFileThatChangedWhileItWasCopiedStays", "TestAFullStateFolderRefusesTheReap",
		"TestWithNoLockToTakeNothingIsReapedOrResumed", "TestAReapTakesOnlyWhatItsPlanNamed"),
	in("model/act", survivors{
		"undoAction.Plan":  8, // the title, a state folder that cannot be read, and a dismissal with a reap before it
		"undoAction.Apply": 5, // a state folder that fails midway, the summary, and the undo of a dismissal
	}, "TestAReapTakesOnlyWhatItsPlanNamed", "TestUndoNeverOverwrites", "TestUndoRefusesAnotherReapThanItsPlanNamed",
		"TestUndoStepsPastACopyThatCannotGoBack", "TestADamagedRecordOfAReapBlocksNothing"),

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
