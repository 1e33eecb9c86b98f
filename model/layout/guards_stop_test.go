package layout

// stopAndReapGuards decide what a stop, a reap or an undo may touch.
var stopAndReapGuards = []guard{
	// Every action.
	in("model/act", survivors{"draft.apply": 0, "Core.Apply": 0},
		"TestAPlanForAnUnknownActionIsRefused",
		"TestARefusedPlanStaysRefused", "TestApplyJudgesAgain", "TestAResumeMakesWayOnlyForItsOwnSession",
		"TestResumeYieldsToAnotherUnderWay"),
	in("model/act", survivors{"draft.targets": 0, "checkAvailable": 0, "resolve": 0, "resolvePath": 0},
		"TestAPathNamesOneFile", "TestAPathThatIsNoClaimGetsTheHintThatHelps", "TestAFileOfAnotherDiskWithTheSameInodeIsNoTarget",
		"TestATargetIsOneThingInThisHome", "TestAReapTakesOnlyWhatItsPlanNamed", "TestTargetsAreNeverNamesOrLoosePrefixes",
		"TestPidsThatMeanEverythingAreRefused", "TestStopRefusesWhatIsNotOurs", "TestARegistryIsNoTarget",
		"TestALiveSessionWithNoFileIsNotReaped"),
	in("model/act", survivors{"dismissAction.Available": 0, "pinAction.Available": 0},
		"TestATargetIsOneThingInThisHome",
		"TestOnlyTheDeadAreDismissedAndOnlyConversationsPinned"),

	// Stop.
	in("model/act", survivors{"checkSignallable": 0},
		"TestAProcessThatIsOnlyNamedLikeInitIsSignallable",
		"TestAStopPlansOnlyWhatItsTargetNames", "TestWhatIsNoProcessOfOursIsNotSignallable",
		"TestPidsThatMeanEverythingAreRefused", "TestAZombieOwnerIsStaleAndGetsNoSignal", "TestStopRefusesWhatIsNotOurs",
		"TestEditorsAndMultiplexersAreNeverTargets"),
	in("model/act", survivors{"whyNoSignal": 0, "checkClaimHasOwner": 0},
		"TestAnInconclusiveClaimSaysHowElseToStopIt", "TestAStopWithNoOwnerToChooseGivesTheFirstReason",
		"TestAStopPlansOnlyWhatItsTargetNames", "TestAClaimWithNoOwnerToStopDirectsNoSignal",
		"TestPidsThatMeanEverythingAreRefused", "TestAVersionLockDirectsNoSignal", "TestAFileThatOthersCanWriteDirectsNoSignal",
		"TestAReusedPidGetsNoSignalAndOnlyItsFileGoes"),
	in("model/act", survivors{"planStopPID": 0, "requestedPID": 0, "chooseOwner": 0, "checkPIDNotInDeadLock": 0},
		"TestAStopWithNoOwnerToChooseGivesTheFirstReason", "TestALiveClaimDoesNotCastDoubtOnTheNumberInIt",
		"TestAStopPlansOnlyWhatItsTargetNames", "TestARefusalNamesThePIDThatWasGiven", "TestPidsThatMeanEverythingAreRefused",
		"TestReplaceKeepsTheGuardsOfStop"),
	in("model/act", survivors{"checkHostsNoOthers": 0, "stopOwner": 0},
		"TestAnAgentsOwnWayToStop", "TestTheKillerEndsItsTreeAndNoMore",
		"TestAStopPlansOnlyWhatItsTargetNames", "TestASharedDaemonIsNotStoppedForOneSession",
		"TestADaemonWithSessionsUnderItIsNotStopped", "TestStopRefusesWhatIsNotOurs", "TestStopEndsOneThreadOfASharedDaemon"),
	in("model/act", survivors{"stopPlanner.keepToApproved": 0, "killer.look": 0},
		"TestTheKillerEndsItsTreeAndNoMore", "TestALookNeverAddsAnOwnerThatThePlanLeftOut", "TestAnAgentsOwnWayToStop",
		"TestAStopFollowsItsTreeAndNoOther", "TestApplyRefusesANewOwnerOfTheSameSession"),
	in("model/act", survivors{"runStops": 0, "killer.result": 0},
		"TestAStopSaysHowItEnded", "TestAnAgentsOwnWayToStop", "TestAStopInsideAFenceBlamesItForSurvivors",
		"TestAStopFollowsItsTreeAndNoOther", "TestABackgroundWorkerIsStoppedItsOwnWay", "TestASurvivorIsReported"),

	// Reap and undo.
	in("model/act", survivors{"owns": 0}, "TestAUserOwnsTheirFilesAndWhatRootLeftInTheirFolder"),
	in("model/act", survivors{"termsOf": 0, "takesInconclusive": 0, "keeps": 0, "whyKept": 0, "reapAction.Available": 0},
		"TestAClaimIsKeptNoLongerThanItsReasonLasts", "TestAnInconclusiveClaimSaysWhatWouldReapIt", "TestARowWithNoFileIsReapedOnlyIfItIsDown",
		"TestEachReasonToKeepAClaim", "TestAvailableJudgesByThePublicRow", "TestAReapTakesOnlyWhatItsPlanNamed",
		"TestInconclusiveClaimsGoOnlyOnTheirTerms", "TestSomeFilesAreNeverRemoved",
		"TestAnotherUsersClaimIsNeitherReapedNorResumed", "TestALiveSessionWithNoFileIsNotReaped",
		"TestAKernelLockKeepsAClaimWhosePidIsGone"),
	in("model/act", survivors{"reapPlanner.keepToApproved": 0, "reapAction.Apply": 0},
		"TestAReapThatMeetsTroubleMidway",
		"TestAReapTakesOnlyWhatItsPlanNamed", "TestANewOwnerBetweenPlanAndRemovalKeepsItsLock",
		"TestANamedReapThatLeavesAFileFallsShort"),
	in("model/act", survivors{
		"runReaps": 0,
		// The check for a failed read is a second defence against a removal with no copy. Such a read has another digest
		// than the judged file, unless that could not be read either, and then locks.Remove refuses it.
		"copyAll": 1,
	}, "TestAReapThatMeetsTroubleMidway",
		"TestAFileThatChangedWhileItWasCopiedStays", "TestAFullStateFolderRefusesTheReap",
		"TestWithNoLockToTakeNothingIsReapedOrResumed", "TestAReapTakesOnlyWhatItsPlanNamed"),
	in("model/act", survivors{"undoAction.Plan": 0, "undoAction.Apply": 0},
		"TestAnUndoSaysWhatItTakesBack", "TestAnUndoThatMeetsTroubleMidway",
		"TestAReapTakesOnlyWhatItsPlanNamed", "TestUndoNeverOverwrites", "TestUndoRefusesAnotherReapThanItsPlanNamed",
		"TestUndoStepsPastACopyThatCannotGoBack", "TestADamagedRecordOfAReapBlocksNothing"),
}
