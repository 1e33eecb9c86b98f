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
	in("proc", survivors{"CheckPID": 0, "ParsePID": 0}, "TestParsePID", "TestARefusedPidSaysWhatIsWrongWithIt"),
	in("proc", survivors{"pin": 0, "verified": 0}, "TestSignalArrivesWhereNoPidfdCanBeOpened",
		"TestTrustAPidReusedAfterSignalsOwnCheckIsNotHit", "TestSignalLeavesNoPidfdOpen", "TestSignalNeverTakesItsOwnProcess",
		"TestSignalTakesAZombieForGone", "TestSignalRefusesNumbersThatMeanMany", "TestSignalSaysThatAHiddenProcessIsNotGone",
		"TestSignalHitsOnlyTheIdentity", "TestSignalTakesOnlyAProcessThatIsPresent"),

	// The one removal, and the way back.
	in("locks", survivors{"Remove": 0, "setAside": 0, "finish": 0, "verify": 0, "locked": 0}, "TestAChangedFileNeverLosesItsName",
		"TestRemoveSparesAFileThatWasTouchedOrGivenAway", "TestRemoveSparesAFileUnderARecordLock", "TestRemoveWaitsOutTheQuarantine",
		"TestRemoveSparesASuccessor", "TestOnNFSASuccessorThatComesMidwaySurvives", "TestGroupsShareTheAgentsOwnLockAndReleaseIt",
		"TestRemoveYieldsToTheAgentsOwnLock", "TestRemoveDoesNotWaitWhenNothingWasSetAside",
		"TestAFileThatCannotBeReadAgainStaysAndSaysWhy", "TestAFileThatCouldNotBePutBackIsNotSetAside",
		"TestAFolderThatCannotBeRemovedGetsItsNameBack", "TestAFileIsHeldOpenWhileItIsSetAside",
		"TestOnNFSWithNoLockServiceNothingCountsAsLocked"),
	in("locks", survivors{
		"isAside": 0, "giveFolderName": 0, "PutBack": 0, "renameExclusive": 0, "takeName": 0, "giveName": 0,
	}, "TestPutBackNeverOverwrites", "TestPutBackStaysInItsFolder", "TestPutBackTakesOnlyNamesOfOurOwn",
		"TestAFileLeftUnderBothNamesKeepsOnlyItsOwn", "TestAFileThatCouldNotBePutBackIsNotSetAside",
		"TestOnNFSASuccessorThatComesMidwaySurvives", "TestOnNFSFilesGoAndComeBackWithoutOverwriting",
		"TestPutBackRenamesNothingThatWasNeverSetAside", "TestPutBackSaysWhereAFileIsKeptIfItsFolderIsOutOfBounds",
		"TestARenameThatTheKernelCallsInvalidCountsAsUnsupported", "TestOnNFSAFileStaysIfItsTrialLinkCannotBeUnlinked", "TestRestore"),
	in("locks", survivors{"Restore": 0, "Obstacle": 0, "folder.has": 0}, "TestOnlyAnExactCopyCountsAsRestored",
		"TestACopyThatCannotBeWrittenGivesItsRealCause", "TestRestore", "TestACopyThatIsWrittenOnlyInPartNeverGetsTheName",
		"TestAFileThatCannotBeReadIsNotTakenForAnEmptyCopy", "TestAFolderThatCannotBeWrittenIsAnObstacle"),

	// The programs at which a tree ends.
	in("locks/agents", survivors{"makesMaster": 0, "BoundaryOf": 0}, "TestABoundaryIsToldFromItsLookalikes",
		"TestAShortNameCountsOnlyIfTheExecutableBearsItOut", "TestBoundariesAreKnownByTheirPrograms"),

	// What a scan adds to the verdict.
	in("model/scan", survivors{"whyNoSignal": 0}, "TestATreeEndsAtItsBoundaries", "TestAFileThatOthersCanWriteDirectsNoSignal",
		"TestStopRefusesAnotherUsersProcessAndFile", "TestOnlyRootsFileOrItsUsersOwnDirectsASignalAtAProcess"),
	in("model/scan", survivors{"judge.all": 0}, "TestATreeEndsAtItsBoundaries", "TestAContainerAndItsHostDoNotReapEachOthersRecords",
		"TestAStartingGjcHostKeepsEveryFileOfItsSession", "TestADeadClaimKeepsThePidThatItNames",
		"TestAFolderThatAHostAndAContainerShareIsDoubtedForTheHost", "TestOnlyAnEmptyFileThatSaysNothingGoesByItsNeighbour"),
	in("model/scan", survivors{"lockOn": 0}, "TestAMarkWithOnlyAnIDNeedsItsOwnerAccountedFor", "TestAKernelLockKeepsAClaimWhosePidIsGone",
		"TestTheKernelIsAskedOnlyForLocksThatCouldCount"),
	in("model/rows", survivors{"Inspect": 0}, "TestAStopPlansOnlyWhatItsTargetNames", "TestEditorsAndMultiplexersAreNeverTargets",
		"TestInspectTellsAnAgentFromAnyOtherProcess"),

	// Which processes are a session's.
	in("model/tree", survivors{
		"addService": 0, "add": 0, "growOwners": 0, "mayBeStoppedThrough": 0, "ServesMany": 0, "Boundary": 0, "RunsUs": 0,
	}, "TestOnlyWhatOutlivedAnOwnerIsALeftover", "TestATreeEndsAtItsBoundaries", "TestADetachedProcessGoesOnlyToTheSessionThatStartedIt",
		"TestAKernelSessionCountsOnlyIfTheTreeMadeIt", "TestAProcessThatWasSeenStaysWithItsSession",
		"TestEveryOwnerOfASharedSessionServesMany", "TestTheTreeOfSeveralTargetsHasEachProcessOnce"),
	in("model/tree", survivors{
		"attribute": 0, "trace": 0, "traceSeen": 0, "startedByHost": 0, "markedThroughBoundary": 0, "adopt": 0, "above": 0,
	}, "TestADetachedProcessGoesOnlyToTheSessionThatStartedIt", "TestAProcessThatWasSeenStaysWithItsSession",
		"TestOfSeveralMarksTheInnermostCounts", "TestAKernelSessionCountsOnlyIfTheTreeMadeIt",
		"TestAMarkWithOnlyAnIDNeedsItsOwnerAccountedFor"),
	in("model/tree", survivors{
		"innermostMark": 0, "deadOwnersByRecord": 0, "followMark": 0, "markedSessionOf": 0, "deadOwnerOf": 0,
		"deadOwnersByClaim": 0, "followSessionID": 0,
	}, "TestAMarkWithAPidLeadsOnlyToItsOwnOwner", "TestAMarkWithOnlyAnIDNeedsItsOwnerAccountedFor", "TestOfSeveralMarksTheInnermostCounts",
		"TestABareMarkGoesByItsTerminal", "TestANeighbourInAnotherTerminalIsNotInDoubtOnceTheOwnerOnRecordHasDied"),
	in("model/tree", survivors{
		"recallChildren": 0, "placeByTerminal": 0, "recall": 0, "recallSurvivors": 0, "originByTerminal": 0, "compareTerminals": 0,
	}, "TestTheLedgerBridgesAGapInWatching", "TestABareMarkGoesByItsTerminal", "TestAMarkWithAPidLeadsOnlyToItsOwnOwner",
		"TestOnlyTheLedgersChildrenThatStillRunAreRecalled", "TestTheSamePaneOfAnotherServerIsAnotherTerminal",
		"TestClinesHubNeitherHidesNorLendsItsTools"),
	in("model/tree", survivors{"mayHaveLeftAChild": 0, "addKernelSessions": 0, "kernelSessionsMadeInTrees": 0},
		"TestAKernelSessionCountsOnlyIfTheTreeMadeIt", "TestAnEndedMemberIsKeptOnlyForAKernelSessionOfTheTree",
		"TestAMemberVouchesOnlyForAKernelSessionMadeUnderItsOwner", "TestALivingMemberSpeaksForItsKernelSessionBeforeAnEndedOne"),

	// The ledger's transitions.
	in("model/ledger", survivors{
		"begin": 0, "markSwitched": 0, "Exited.apply": 0, "foreign": 0, "AwaitsLog": 0, "Seen.apply": 0, "outdated": 0,
		"stillCurrent": 0,
	}, "TestSeenOpensARecordForEachNewOwner", "TestASlowScannerDoesNotUndoNewerNews", "TestAnOwnerThatSwitchesLeavesOnlyItsOwnSessions",
		"TestExitedNotesAnEndingUntilItIsLogged", "TestAStopThatNeverEndedExplainsOnlyWhatItCouldHaveCaused",
		"TestWatchersPoolTheSurvivorsThatEachHasSeen", "TestAnAgentsTwoProcessesMakeOneDeath"),
	in("model/ledger", survivors{
		"StopEnded.apply": 0, "amendStopped": 0, "noteDismissal": 0, "dismissed": 0, "without": 0, "ResumeBegan.apply": 0,
		"Launched.apply": 0, "ResumeFailed.apply": 0, "amend": 0, "Restored.apply": 0, "Undismissed.apply": 0,
	}, "TestActionsChangeOnlyWhatTheyAreAbout", "TestAResumeKeepsASessionDownUntilItIsBack",
		"TestAStopThatNeverEndedExplainsOnlyWhatItCouldHaveCaused", "TestUndoTakesBackADismissalAndNoLaterReap"),
	in("model/ledger", survivors{"closeAgents": 0, "closeOwn": 0, "RunEnded.apply": 0}, "TestARunClosesItsOwnRow",
		"TestARunClosesOnlyTheAgentsThatEndedWithIt"),
	in("model/ledger", survivors{
		"Settled.apply": 0, "complete": 0, "ownsLiveSession": 0, "unlogged": 0, "logEndings": 0, "endEvent": 0, "massDeath": 0,
		"groupEndings": 0,
	}, "TestEndingsOfOneSecondAreOneEvent", "TestAnEndingIsLoggedOnceItsSecondHasPassed",
		"TestEndingsInAGapInWatchingGoTogetherOnlyWithTheWatcher"),
	in("model/ledger", survivors{"Fate": 0, "stoppedByUs": 0, "Signs.Cause": 0}, "TestFate", "TestFateAtTheEdgesOfItsRules",
		"TestAStopThatNeverEndedExplainsOnlyWhatItCouldHaveCaused", "TestActionsChangeOnlyWhatTheyAreAbout"),
}
