# Written by hand, for a source that does not exist.
--- !Analysis
Pass: nest-description
Name: Extent
DebugLoc: { File: src/heat.c, Line: 10, Column: 3 }
Function: step
Args:
  - String: '{"lines":[10,40],"depth":1,"count":900}'
...
--- !Analysis
Pass: nest-description
Name: Extent
DebugLoc: { File: src/heat.c, Line: 12, Column: 3 }
Function: step
Args:
  - String: '{"lines":[12,15],"depth":2,"count":200}'
...
--- !Analysis
Pass: nest-description
Name: Extent
DebugLoc: { File: src/heat.c, Line: 13, Column: 3 }
Function: step
Args:
  - String: '{"lines":[13,15],"depth":3,"count":150}'
...
--- !Analysis
Pass: nest-description
Name: Extent
DebugLoc: { File: src/heat.c, Line: 20, Column: 3 }
Function: step
Args:
  - String: '{"lines":[20,26],"depth":2,"count":650}'
...
--- !Analysis
Pass: nest-description
Name: Extent
DebugLoc: { File: src/heat.c, Line: 23, Column: 3 }
Function: step
Args:
  - String: '{"lines":[23,24],"depth":3,"count":500}'
...
--- !Analysis
Pass: nest-description
Name: Extent
DebugLoc: { File: src/heat.c, Line: 50, Column: 3 }
Function: step
Args:
  - String: '{"lines":[50,52],"depth":1,"count":100}'
...
--- !Missed
Pass: polly
Name: Call
DebugLoc: { File: src/heat.c, Line: 39, Column: 3 }
Function: step
Args:
  - String: 'loop nest at line 10 not optimized: it prints; move that out of the loop'
...
--- !Passed
Pass: polly
Name: Optimized
DebugLoc: { File: src/heat.c, Line: 12, Column: 3 }
Function: step
Args:
  - String: 'optimized loop nest: tiled'
...
--- !Missed
Pass: polly
Name: Alias
DebugLoc: { File: src/heat.c, Line: 21, Column: 3 }
Function: step
Args:
  - String: 'loop nest at line 20 not optimized: `a` may overlap `b`; declare the pointers `restrict`'
...
--- !Missed
Pass: polly
Name: AlreadyGood
DebugLoc: { File: src/heat.c, Line: 23, Column: 3 }
Function: step
Args:
  - String: 'loop nest not optimized: LLVM vectorizes it'
...
--- !Missed
Pass: polly
Name: AlreadyGood
DebugLoc: { File: src/heat.c, Line: 50, Column: 3 }
Function: step
Args:
  - String: 'loop nest not optimized: LLVM vectorizes it'
...
