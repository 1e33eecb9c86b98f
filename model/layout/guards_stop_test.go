package layout

// stopAndReapGuards decide what a stop, a reap or an undo may touch.
var stopAndReapGuards = []guard{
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
}
