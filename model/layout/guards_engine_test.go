package layout

// engineGuards decide whose a process or a file is, and what is remembered of it.
var engineGuards = []guard{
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
}
