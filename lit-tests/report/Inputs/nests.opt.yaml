--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: nests.c, Line: 7, Column: 17 }
Function:        recurrence
Args:
  - String:          'hoisting '
  - Inst:            zext
    DebugLoc:        { File: nests.c, Line: 7, Column: 17 }
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: nests.c, Line: 14, Column: 17 }
Function:        product
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: nests.c, Line: 27, Column: 7 }
Function:        logged
Args:
  - Callee:          record
    DebugLoc:        { File: nests.c, Line: 0, Column: 0 }
  - String:          ' will not be inlined into '
  - Caller:          logged
    DebugLoc:        { File: nests.c, Line: 23, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Passed
Pass:            TTI
Name:            DontUnroll
DebugLoc:        { File: nests.c, Line: 25, Column: 5 }
Function:        logged
Args:
  - String:          'advising against unrolling the loop because it contains a '
  - Call:            call
    DebugLoc:        { File: nests.c, Line: 27, Column: 7 }
...
--- !Passed
Pass:            polly
Name:            Optimized
DebugLoc:        { File: nests.c, Line: 5, Column: 3 }
Function:        recurrence
Args:
  - String:          'optimized loop nest: reordered to (i, j); tiled i by 512, j by 512; proved the innermost loop parallel'
...
--- !Analysis
Pass:            polly
Name:            Guard
DebugLoc:        { File: nests.c, Line: 5, Column: 3 }
Function:        recurrence
Args:
  - String:          the original loops run unless the sizes are large enough to gain, no bound or subscript wraps or leaves the nest early, subscripts stay inside their rows
...
--- !Analysis
Pass:            nest-description
Name:            Description
DebugLoc:        { File: nests.c, Line: 5, Column: 3 }
Function:        recurrence
Args:
  - String:          '{"version":1,"before":["for (c0 = 1; c0 <= m - 1; c0 += 1)  // sequential, j","  for (c1 = 2; c1 <= n - 1; c1 += 1)  // parallel, i","    a[c1][c0] = a[c1 - 2][c0 - 1] * invariant0;  // S0"],"after":["for (c0 = 0; c0 <= floordiv(n - 1, 512); c0 += 1)  // sequential, tiles of i","  for (c1 = 0; c1 <= floordiv(m - 1, 512); c1 += 1)  // sequential, tiles of j","    for (c2 = max(2, 512 * c0); c2 <= min(n - 1, 512 * c0 + 511); c2 += 1)  // sequential, i","      for (c3 = max(1, 512 * c1); c3 <= min(m - 1, 512 * c1 + 511); c3 += 1)  // parallel, j","        a[c2][c3] = a[c2 - 2][c3 - 1] * invariant0;  // S0"],"pictures":[{"statement":"S0","axes":["j","i"],"fixed":[["n",520],["m",520]],"points":[{"at":[506,506],"step":0,"tiles":[0,0]},{"at":[506,507],"step":6,"tiles":[0,0]},{"at":[506,508],"step":12,"tiles":[0,0]},{"at":[506,509],"step":18,"tiles":[0,0]},{"at":[506,510],"step":24,"tiles":[0,0]},{"at":[506,511],"step":30,"tiles":[0,0]},{"at":[506,512],"step":72,"tiles":[1,0]},{"at":[506,513],"step":78,"tiles":[1,0]},{"at":[506,514],"step":84,"tiles":[1,0]},{"at":[506,515],"step":90,"tiles":[1,0]},{"at":[506,516],"step":96,"tiles":[1,0]},{"at":[506,517],"step":102,"tiles":[1,0]},{"at":[507,506],"step":1,"tiles":[0,0]},{"at":[507,507],"step":7,"tiles":[0,0]},{"at":[507,508],"step":13,"tiles":[0,0]},{"at":[507,509],"step":19,"tiles":[0,0]},{"at":[507,510],"step":25,"tiles":[0,0]},{"at":[507,511],"step":31,"tiles":[0,0]},{"at":[507,512],"step":73,"tiles":[1,0]},{"at":[507,513],"step":79,"tiles":[1,0]},{"at":[507,514],"step":85,"tiles":[1,0]},{"at":[507,515],"step":91,"tiles":[1,0]},{"at":[507,516],"step":97,"tiles":[1,0]},{"at":[507,517],"step":103,"tiles":[1,0]},{"at":[508,506],"step":2,"tiles":[0,0]},{"at":[508,507],"step":8,"tiles":[0,0]},{"at":[508,508],"step":14,"tiles":[0,0]},{"at":[508,509],"step":20,"tiles":[0,0]},{"at":[508,510],"step":26,"tiles":[0,0]},{"at":[508,511],"step":32,"tiles":[0,0]},{"at":[508,512],"step":74,"tiles":[1,0]},{"at":[508,513],"step":80,"tiles":[1,0]},{"at":[508,514],"step":86,"tiles":[1,0]},{"at":[508,515],"step":92,"tiles":[1,0]},{"at":[508,516],"step":98,"tiles":[1,0]},{"at":[508,517],"step":104,"tiles":[1,0]},{"at":[509,506],"step":3,"tiles":[0,0]},{"at":[509,507],"step":9,"tiles":[0,0]},{"at":[509,508],"step":15,"tiles":[0,0]},{"at":[509,509],"step":21,"tiles":[0,0]},{"at":[509,510],"step":27,"tiles":[0,0]},{"at":[509,511],"step":33,"tiles":[0,0]},{"at":[509,512],"step":75,"tiles":[1,0]},{"at":[509,513],"step":81,"tiles":[1,0]},{"at":[509,514],"step":87,"tiles":[1,0]},{"at":[509,515],"step":93,"tiles":[1,0]},{"at":[509,516],"step":99,"tiles":[1,0]},{"at":[509,517],"step":105,"tiles":[1,0]},{"at":[510,506],"step":4,"tiles":[0,0]},{"at":[510,507],"step":10,"tiles":[0,0]},{"at":[510,508],"step":16,"tiles":[0,0]},{"at":[510,509],"step":22,"tiles":[0,0]},{"at":[510,510],"step":28,"tiles":[0,0]},{"at":[510,511],"step":34,"tiles":[0,0]},{"at":[510,512],"step":76,"tiles":[1,0]},{"at":[510,513],"step":82,"tiles":[1,0]},{"at":[510,514],"step":88,"tiles":[1,0]},{"at":[510,515],"step":94,"tiles":[1,0]},{"at":[510,516],"step":100,"tiles":[1,0]},{"at":[510,517],"step":106,"tiles":[1,0]},{"at":[511,506],"step":5,"tiles":[0,0]},{"at":[511,507],"step":11,"tiles":[0,0]},{"at":[511,508],"step":17,"tiles":[0,0]},{"at":[511,509],"step":23,"tiles":[0,0]},{"at":[511,510],"step":29,"tiles":[0,0]},{"at":[511,511],"step":35,"tiles":[0,0]},{"at":[511,512],"step":77,"tiles":[1,0]},{"at":[511,513],"step":83,"tiles":[1,0]},{"at":[511,514],"step":89,"tiles":[1,0]},{"at":[511,515],"step":95,"tiles":[1,0]},{"at":[511,516],"step":101,"tiles":[1,0]},{"at":[511,517],"step":107,"tiles":[1,0]},{"at":[512,506],"step":36,"tiles":[0,1]},{"at":[512,507],"step":42,"tiles":[0,1]},{"at":[512,508],"step":48,"tiles":[0,1]},{"at":[512,509],"step":54,"tiles":[0,1]},{"at":[512,510],"step":60,"tiles":[0,1]},{"at":[512,511],"step":66,"tiles":[0,1]},{"at":[512,512],"step":108,"tiles":[1,1]},{"at":[512,513],"step":114,"tiles":[1,1]},{"at":[512,514],"step":120,"tiles":[1,1]},{"at":[512,515],"step":126,"tiles":[1,1]},{"at":[512,516],"step":132,"tiles":[1,1]},{"at":[512,517],"step":138,"tiles":[1,1]},{"at":[513,506],"step":37,"tiles":[0,1]},{"at":[513,507],"step":43,"tiles":[0,1]},{"at":[513,508],"step":49,"tiles":[0,1]},{"at":[513,509],"step":55,"tiles":[0,1]},{"at":[513,510],"step":61,"tiles":[0,1]},{"at":[513,511],"step":67,"tiles":[0,1]},{"at":[513,512],"step":109,"tiles":[1,1]},{"at":[513,513],"step":115,"tiles":[1,1]},{"at":[513,514],"step":121,"tiles":[1,1]},{"at":[513,515],"step":127,"tiles":[1,1]},{"at":[513,516],"step":133,"tiles":[1,1]},{"at":[513,517],"step":139,"tiles":[1,1]},{"at":[514,506],"step":38,"tiles":[0,1]},{"at":[514,507],"step":44,"tiles":[0,1]},{"at":[514,508],"step":50,"tiles":[0,1]},{"at":[514,509],"step":56,"tiles":[0,1]},{"at":[514,510],"step":62,"tiles":[0,1]},{"at":[514,511],"step":68,"tiles":[0,1]},{"at":[514,512],"step":110,"tiles":[1,1]},{"at":[514,513],"step":116,"tiles":[1,1]},{"at":[514,514],"step":122,"tiles":[1,1]},{"at":[514,515],"step":128,"tiles":[1,1]},{"at":[514,516],"step":134,"tiles":[1,1]},{"at":[514,517],"step":140,"tiles":[1,1]},{"at":[515,506],"step":39,"tiles":[0,1]},{"at":[515,507],"step":45,"tiles":[0,1]},{"at":[515,508],"step":51,"tiles":[0,1]},{"at":[515,509],"step":57,"tiles":[0,1]},{"at":[515,510],"step":63,"tiles":[0,1]},{"at":[515,511],"step":69,"tiles":[0,1]},{"at":[515,512],"step":111,"tiles":[1,1]},{"at":[515,513],"step":117,"tiles":[1,1]},{"at":[515,514],"step":123,"tiles":[1,1]},{"at":[515,515],"step":129,"tiles":[1,1]},{"at":[515,516],"step":135,"tiles":[1,1]},{"at":[515,517],"step":141,"tiles":[1,1]},{"at":[516,506],"step":40,"tiles":[0,1]},{"at":[516,507],"step":46,"tiles":[0,1]},{"at":[516,508],"step":52,"tiles":[0,1]},{"at":[516,509],"step":58,"tiles":[0,1]},{"at":[516,510],"step":64,"tiles":[0,1]},{"at":[516,511],"step":70,"tiles":[0,1]},{"at":[516,512],"step":112,"tiles":[1,1]},{"at":[516,513],"step":118,"tiles":[1,1]},{"at":[516,514],"step":124,"tiles":[1,1]},{"at":[516,515],"step":130,"tiles":[1,1]},{"at":[516,516],"step":136,"tiles":[1,1]},{"at":[516,517],"step":142,"tiles":[1,1]},{"at":[517,506],"step":41,"tiles":[0,1]},{"at":[517,507],"step":47,"tiles":[0,1]},{"at":[517,508],"step":53,"tiles":[0,1]},{"at":[517,509],"step":59,"tiles":[0,1]},{"at":[517,510],"step":65,"tiles":[0,1]},{"at":[517,511],"step":71,"tiles":[0,1]},{"at":[517,512],"step":113,"tiles":[1,1]},{"at":[517,513],"step":119,"tiles":[1,1]},{"at":[517,514],"step":125,"tiles":[1,1]},{"at":[517,515],"step":131,"tiles":[1,1]},{"at":[517,516],"step":137,"tiles":[1,1]},{"at":[517,517],"step":143,"tiles":[1,1]}],"dependences":[{"kind":"flow","array":"a","pairs":[[0,14],[1,15],[2,16],[3,17],[4,18],[5,19],[6,20],[7,21],[8,22],[9,23],[12,26],[13,27],[14,28],[15,29],[16,30],[17,31],[18,32],[19,33],[20,34],[21,35],[24,38],[25,39],[26,40],[27,41],[28,42],[29,43],[30,44],[31,45],[32,46],[33,47],[36,50],[37,51],[38,52],[39,53],[40,54],[41,55],[42,56],[43,57],[44,58],[45,59],[48,62],[49,63],[50,64],[51,65],[52,66],[53,67],[54,68],[55,69],[56,70],[57,71],[60,74],[61,75],[62,76],[63,77],[64,78],[65,79],[66,80],[67,81],[68,82],[69,83],[72,86],[73,87],[74,88],[75,89],[76,90],[77,91],[78,92],[79,93],[80,94],[81,95],[84,98],[85,99],[86,100],[87,101],[88,102],[89,103],[90,104],[91,105],[92,106],[93,107],[96,110],[97,111],[98,112],[99,113],[100,114],[101,115],[102,116],[103,117],[104,118],[105,119],[108,122],[109,123],[110,124],[111,125],[112,126],[113,127],[114,128],[115,129],[116,130],[117,131],[120,134],[121,135],[122,136],[123,137],[124,138],[125,139],[126,140],[127,141],[128,142],[129,143]]}]}]}'
...
--- !Passed
Pass:            polly
Name:            Optimized
DebugLoc:        { File: nests.c, Line: 11, Column: 3 }
Function:        product
Args:
  - String:          'optimized loop nest: reordered into a packed matrix kernel of 6 x 4 cells'
...
--- !Analysis
Pass:            polly
Name:            Guard
DebugLoc:        { File: nests.c, Line: 11, Column: 3 }
Function:        product
Args:
  - String:          the original loops run unless the sizes are large enough to gain, subscripts stay inside their rows, what is written overlaps nothing else, a buffer can be allocated
...
--- !Analysis
Pass:            nest-description
Name:            Description
DebugLoc:        { File: nests.c, Line: 11, Column: 3 }
Function:        product
Args:
  - String:          '{"version":1,"before":["for (c0 = 0; c0 <= n - 1; c0 += 1)  // parallel, i","  for (c1 = 0; c1 <= n - 1; c1 += 1)  // parallel, j","    for (c2 = 0; c2 <= n - 1; c2 += 1)  // sequential, k","      c[c0][c1] = a[c0][c2] * b[c2][c1] + c[c0][c1];  // S1"],"after":["for (c0 = 0; c0 <= n - 1; c0 += 2048)  // sequential, tiles of j","  for (c1 = 0; c1 <= n - 1; c1 += 256)  // sequential, tiles of k","    for (c2 = c0; c2 <= min(c0 + 2047, n - 1); c2 += 4)  // sequential, tiles of j","      if (0 <= c2 && 0 <= n - 1 + -1 * (c2 + 3) && 0 <= c1 && 0 <= n - 1 + -1 * min(c1 + 255, n - 1))","        for (c3 = c1; c3 <= min(c1 + 255, n - 1); c3 += 1)  // sequential, k","          pack(S1);","      else","        if (0 <= c2 + 3 && 0 <= n - 1 + -1 * c2 && 0 <= min(c1 + 255, n - 1) && 0 <= n - 1 + -1 * c1)","          for (c3 = c1; c3 <= min(c1 + 255, n - 1); c3 += 1)  // sequential, k","            for (c4 = 0; c4 <= 3; c4 += 1)  // sequential, j","              if (0 <= c2 + c4 && 0 <= n - 1 + -1 * (c2 + c4) && 0 <= c3 && 0 <= n - 1 + -1 * c3)","                pack(S1);","              else","                pack(S1);","    for (c2 = 0; c2 <= n - 1; c2 += 78)  // sequential, tiles of i","      if (0 <= min(c2 + 77, n - 1) && 0 <= n - 1 + -1 * c2 && 0 <= min(c0 + 2047, n - 1) && 0 <= n - 1 + -1 * c0 && 0 <= min(c1 + 255, n - 1) && 0 <= n - 1 + -1 * c1)","        for (c3 = c2; c3 <= min(c2 + 77, n - 1); c3 += 6)  // sequential, tiles of i","          if (0 <= c3 && 0 <= n - 1 + -1 * (c3 + 5) && 0 <= c1 && 0 <= n - 1 + -1 * min(c1 + 255, n - 1))","            for (c4 = c1; c4 <= min(c1 + 255, n - 1); c4 += 1)  // sequential, k","              pack(S1);","          else","            if (0 <= c3 + 5 && 0 <= n - 1 + -1 * c3 && 0 <= min(c1 + 255, n - 1) && 0 <= n - 1 + -1 * c1)","              for (c4 = c1; c4 <= min(c1 + 255, n - 1); c4 += 1)  // sequential, k","                for (c5 = 0; c5 <= 5; c5 += 1)  // sequential, i","                  if (0 <= c3 + c5 && 0 <= n - 1 + -1 * (c3 + c5) && 0 <= c4 && 0 <= n - 1 + -1 * c4)","                    pack(S1);","                  else","                    pack(S1);","        for (c3 = c0; c3 <= min(c0 + 2047, n - 1); c3 += 4)  // sequential, tiles of j","          for (c4 = c2; c4 <= min(c2 + 77, n - 1); c4 += 6)  // sequential, tiles of i","            kernel(S1, 6 x 4 cells, min(c1 + 255, n - 1) - c1 + 1 deep);"],"pictures":[{"statement":"S1","axes":["i","j"],"fixed":[["n",12],["k",0]],"points":[{"at":[0,0],"step":0,"tiles":[0,0,0,0,0]},{"at":[0,1],"step":1,"tiles":[0,0,0,0,0]},{"at":[0,2],"step":2,"tiles":[0,0,0,0,0]},{"at":[0,3],"step":3,"tiles":[0,0,0,0,0]},{"at":[0,4],"step":48,"tiles":[0,0,0,4,0]},{"at":[0,5],"step":49,"tiles":[0,0,0,4,0]},{"at":[0,6],"step":50,"tiles":[0,0,0,4,0]},{"at":[0,7],"step":51,"tiles":[0,0,0,4,0]},{"at":[0,8],"step":96,"tiles":[0,0,0,8,0]},{"at":[0,9],"step":97,"tiles":[0,0,0,8,0]},{"at":[0,10],"step":98,"tiles":[0,0,0,8,0]},{"at":[0,11],"step":99,"tiles":[0,0,0,8,0]},{"at":[1,0],"step":4,"tiles":[0,0,0,0,0]},{"at":[1,1],"step":5,"tiles":[0,0,0,0,0]},{"at":[1,2],"step":6,"tiles":[0,0,0,0,0]},{"at":[1,3],"step":7,"tiles":[0,0,0,0,0]},{"at":[1,4],"step":52,"tiles":[0,0,0,4,0]},{"at":[1,5],"step":53,"tiles":[0,0,0,4,0]},{"at":[1,6],"step":54,"tiles":[0,0,0,4,0]},{"at":[1,7],"step":55,"tiles":[0,0,0,4,0]},{"at":[1,8],"step":100,"tiles":[0,0,0,8,0]},{"at":[1,9],"step":101,"tiles":[0,0,0,8,0]},{"at":[1,10],"step":102,"tiles":[0,0,0,8,0]},{"at":[1,11],"step":103,"tiles":[0,0,0,8,0]},{"at":[2,0],"step":8,"tiles":[0,0,0,0,0]},{"at":[2,1],"step":9,"tiles":[0,0,0,0,0]},{"at":[2,2],"step":10,"tiles":[0,0,0,0,0]},{"at":[2,3],"step":11,"tiles":[0,0,0,0,0]},{"at":[2,4],"step":56,"tiles":[0,0,0,4,0]},{"at":[2,5],"step":57,"tiles":[0,0,0,4,0]},{"at":[2,6],"step":58,"tiles":[0,0,0,4,0]},{"at":[2,7],"step":59,"tiles":[0,0,0,4,0]},{"at":[2,8],"step":104,"tiles":[0,0,0,8,0]},{"at":[2,9],"step":105,"tiles":[0,0,0,8,0]},{"at":[2,10],"step":106,"tiles":[0,0,0,8,0]},{"at":[2,11],"step":107,"tiles":[0,0,0,8,0]},{"at":[3,0],"step":12,"tiles":[0,0,0,0,0]},{"at":[3,1],"step":13,"tiles":[0,0,0,0,0]},{"at":[3,2],"step":14,"tiles":[0,0,0,0,0]},{"at":[3,3],"step":15,"tiles":[0,0,0,0,0]},{"at":[3,4],"step":60,"tiles":[0,0,0,4,0]},{"at":[3,5],"step":61,"tiles":[0,0,0,4,0]},{"at":[3,6],"step":62,"tiles":[0,0,0,4,0]},{"at":[3,7],"step":63,"tiles":[0,0,0,4,0]},{"at":[3,8],"step":108,"tiles":[0,0,0,8,0]},{"at":[3,9],"step":109,"tiles":[0,0,0,8,0]},{"at":[3,10],"step":110,"tiles":[0,0,0,8,0]},{"at":[3,11],"step":111,"tiles":[0,0,0,8,0]},{"at":[4,0],"step":16,"tiles":[0,0,0,0,0]},{"at":[4,1],"step":17,"tiles":[0,0,0,0,0]},{"at":[4,2],"step":18,"tiles":[0,0,0,0,0]},{"at":[4,3],"step":19,"tiles":[0,0,0,0,0]},{"at":[4,4],"step":64,"tiles":[0,0,0,4,0]},{"at":[4,5],"step":65,"tiles":[0,0,0,4,0]},{"at":[4,6],"step":66,"tiles":[0,0,0,4,0]},{"at":[4,7],"step":67,"tiles":[0,0,0,4,0]},{"at":[4,8],"step":112,"tiles":[0,0,0,8,0]},{"at":[4,9],"step":113,"tiles":[0,0,0,8,0]},{"at":[4,10],"step":114,"tiles":[0,0,0,8,0]},{"at":[4,11],"step":115,"tiles":[0,0,0,8,0]},{"at":[5,0],"step":20,"tiles":[0,0,0,0,0]},{"at":[5,1],"step":21,"tiles":[0,0,0,0,0]},{"at":[5,2],"step":22,"tiles":[0,0,0,0,0]},{"at":[5,3],"step":23,"tiles":[0,0,0,0,0]},{"at":[5,4],"step":68,"tiles":[0,0,0,4,0]},{"at":[5,5],"step":69,"tiles":[0,0,0,4,0]},{"at":[5,6],"step":70,"tiles":[0,0,0,4,0]},{"at":[5,7],"step":71,"tiles":[0,0,0,4,0]},{"at":[5,8],"step":116,"tiles":[0,0,0,8,0]},{"at":[5,9],"step":117,"tiles":[0,0,0,8,0]},{"at":[5,10],"step":118,"tiles":[0,0,0,8,0]},{"at":[5,11],"step":119,"tiles":[0,0,0,8,0]},{"at":[6,0],"step":24,"tiles":[0,0,0,0,6]},{"at":[6,1],"step":25,"tiles":[0,0,0,0,6]},{"at":[6,2],"step":26,"tiles":[0,0,0,0,6]},{"at":[6,3],"step":27,"tiles":[0,0,0,0,6]},{"at":[6,4],"step":72,"tiles":[0,0,0,4,6]},{"at":[6,5],"step":73,"tiles":[0,0,0,4,6]},{"at":[6,6],"step":74,"tiles":[0,0,0,4,6]},{"at":[6,7],"step":75,"tiles":[0,0,0,4,6]},{"at":[6,8],"step":120,"tiles":[0,0,0,8,6]},{"at":[6,9],"step":121,"tiles":[0,0,0,8,6]},{"at":[6,10],"step":122,"tiles":[0,0,0,8,6]},{"at":[6,11],"step":123,"tiles":[0,0,0,8,6]},{"at":[7,0],"step":28,"tiles":[0,0,0,0,6]},{"at":[7,1],"step":29,"tiles":[0,0,0,0,6]},{"at":[7,2],"step":30,"tiles":[0,0,0,0,6]},{"at":[7,3],"step":31,"tiles":[0,0,0,0,6]},{"at":[7,4],"step":76,"tiles":[0,0,0,4,6]},{"at":[7,5],"step":77,"tiles":[0,0,0,4,6]},{"at":[7,6],"step":78,"tiles":[0,0,0,4,6]},{"at":[7,7],"step":79,"tiles":[0,0,0,4,6]},{"at":[7,8],"step":124,"tiles":[0,0,0,8,6]},{"at":[7,9],"step":125,"tiles":[0,0,0,8,6]},{"at":[7,10],"step":126,"tiles":[0,0,0,8,6]},{"at":[7,11],"step":127,"tiles":[0,0,0,8,6]},{"at":[8,0],"step":32,"tiles":[0,0,0,0,6]},{"at":[8,1],"step":33,"tiles":[0,0,0,0,6]},{"at":[8,2],"step":34,"tiles":[0,0,0,0,6]},{"at":[8,3],"step":35,"tiles":[0,0,0,0,6]},{"at":[8,4],"step":80,"tiles":[0,0,0,4,6]},{"at":[8,5],"step":81,"tiles":[0,0,0,4,6]},{"at":[8,6],"step":82,"tiles":[0,0,0,4,6]},{"at":[8,7],"step":83,"tiles":[0,0,0,4,6]},{"at":[8,8],"step":128,"tiles":[0,0,0,8,6]},{"at":[8,9],"step":129,"tiles":[0,0,0,8,6]},{"at":[8,10],"step":130,"tiles":[0,0,0,8,6]},{"at":[8,11],"step":131,"tiles":[0,0,0,8,6]},{"at":[9,0],"step":36,"tiles":[0,0,0,0,6]},{"at":[9,1],"step":37,"tiles":[0,0,0,0,6]},{"at":[9,2],"step":38,"tiles":[0,0,0,0,6]},{"at":[9,3],"step":39,"tiles":[0,0,0,0,6]},{"at":[9,4],"step":84,"tiles":[0,0,0,4,6]},{"at":[9,5],"step":85,"tiles":[0,0,0,4,6]},{"at":[9,6],"step":86,"tiles":[0,0,0,4,6]},{"at":[9,7],"step":87,"tiles":[0,0,0,4,6]},{"at":[9,8],"step":132,"tiles":[0,0,0,8,6]},{"at":[9,9],"step":133,"tiles":[0,0,0,8,6]},{"at":[9,10],"step":134,"tiles":[0,0,0,8,6]},{"at":[9,11],"step":135,"tiles":[0,0,0,8,6]},{"at":[10,0],"step":40,"tiles":[0,0,0,0,6]},{"at":[10,1],"step":41,"tiles":[0,0,0,0,6]},{"at":[10,2],"step":42,"tiles":[0,0,0,0,6]},{"at":[10,3],"step":43,"tiles":[0,0,0,0,6]},{"at":[10,4],"step":88,"tiles":[0,0,0,4,6]},{"at":[10,5],"step":89,"tiles":[0,0,0,4,6]},{"at":[10,6],"step":90,"tiles":[0,0,0,4,6]},{"at":[10,7],"step":91,"tiles":[0,0,0,4,6]},{"at":[10,8],"step":136,"tiles":[0,0,0,8,6]},{"at":[10,9],"step":137,"tiles":[0,0,0,8,6]},{"at":[10,10],"step":138,"tiles":[0,0,0,8,6]},{"at":[10,11],"step":139,"tiles":[0,0,0,8,6]},{"at":[11,0],"step":44,"tiles":[0,0,0,0,6]},{"at":[11,1],"step":45,"tiles":[0,0,0,0,6]},{"at":[11,2],"step":46,"tiles":[0,0,0,0,6]},{"at":[11,3],"step":47,"tiles":[0,0,0,0,6]},{"at":[11,4],"step":92,"tiles":[0,0,0,4,6]},{"at":[11,5],"step":93,"tiles":[0,0,0,4,6]},{"at":[11,6],"step":94,"tiles":[0,0,0,4,6]},{"at":[11,7],"step":95,"tiles":[0,0,0,4,6]},{"at":[11,8],"step":140,"tiles":[0,0,0,8,6]},{"at":[11,9],"step":141,"tiles":[0,0,0,8,6]},{"at":[11,10],"step":142,"tiles":[0,0,0,8,6]},{"at":[11,11],"step":143,"tiles":[0,0,0,8,6]}],"dependences":[]},{"statement":"S1","axes":["i","k"],"fixed":[["n",12],["j",0]],"points":[{"at":[0,0],"step":0,"tiles":[0,0,0,0,0]},{"at":[0,1],"step":6,"tiles":[0,0,0,0,0]},{"at":[0,2],"step":12,"tiles":[0,0,0,0,0]},{"at":[0,3],"step":18,"tiles":[0,0,0,0,0]},{"at":[0,4],"step":24,"tiles":[0,0,0,0,0]},{"at":[0,5],"step":30,"tiles":[0,0,0,0,0]},{"at":[0,6],"step":36,"tiles":[0,0,0,0,0]},{"at":[0,7],"step":42,"tiles":[0,0,0,0,0]},{"at":[0,8],"step":48,"tiles":[0,0,0,0,0]},{"at":[0,9],"step":54,"tiles":[0,0,0,0,0]},{"at":[0,10],"step":60,"tiles":[0,0,0,0,0]},{"at":[0,11],"step":66,"tiles":[0,0,0,0,0]},{"at":[1,0],"step":1,"tiles":[0,0,0,0,0]},{"at":[1,1],"step":7,"tiles":[0,0,0,0,0]},{"at":[1,2],"step":13,"tiles":[0,0,0,0,0]},{"at":[1,3],"step":19,"tiles":[0,0,0,0,0]},{"at":[1,4],"step":25,"tiles":[0,0,0,0,0]},{"at":[1,5],"step":31,"tiles":[0,0,0,0,0]},{"at":[1,6],"step":37,"tiles":[0,0,0,0,0]},{"at":[1,7],"step":43,"tiles":[0,0,0,0,0]},{"at":[1,8],"step":49,"tiles":[0,0,0,0,0]},{"at":[1,9],"step":55,"tiles":[0,0,0,0,0]},{"at":[1,10],"step":61,"tiles":[0,0,0,0,0]},{"at":[1,11],"step":67,"tiles":[0,0,0,0,0]},{"at":[2,0],"step":2,"tiles":[0,0,0,0,0]},{"at":[2,1],"step":8,"tiles":[0,0,0,0,0]},{"at":[2,2],"step":14,"tiles":[0,0,0,0,0]},{"at":[2,3],"step":20,"tiles":[0,0,0,0,0]},{"at":[2,4],"step":26,"tiles":[0,0,0,0,0]},{"at":[2,5],"step":32,"tiles":[0,0,0,0,0]},{"at":[2,6],"step":38,"tiles":[0,0,0,0,0]},{"at":[2,7],"step":44,"tiles":[0,0,0,0,0]},{"at":[2,8],"step":50,"tiles":[0,0,0,0,0]},{"at":[2,9],"step":56,"tiles":[0,0,0,0,0]},{"at":[2,10],"step":62,"tiles":[0,0,0,0,0]},{"at":[2,11],"step":68,"tiles":[0,0,0,0,0]},{"at":[3,0],"step":3,"tiles":[0,0,0,0,0]},{"at":[3,1],"step":9,"tiles":[0,0,0,0,0]},{"at":[3,2],"step":15,"tiles":[0,0,0,0,0]},{"at":[3,3],"step":21,"tiles":[0,0,0,0,0]},{"at":[3,4],"step":27,"tiles":[0,0,0,0,0]},{"at":[3,5],"step":33,"tiles":[0,0,0,0,0]},{"at":[3,6],"step":39,"tiles":[0,0,0,0,0]},{"at":[3,7],"step":45,"tiles":[0,0,0,0,0]},{"at":[3,8],"step":51,"tiles":[0,0,0,0,0]},{"at":[3,9],"step":57,"tiles":[0,0,0,0,0]},{"at":[3,10],"step":63,"tiles":[0,0,0,0,0]},{"at":[3,11],"step":69,"tiles":[0,0,0,0,0]},{"at":[4,0],"step":4,"tiles":[0,0,0,0,0]},{"at":[4,1],"step":10,"tiles":[0,0,0,0,0]},{"at":[4,2],"step":16,"tiles":[0,0,0,0,0]},{"at":[4,3],"step":22,"tiles":[0,0,0,0,0]},{"at":[4,4],"step":28,"tiles":[0,0,0,0,0]},{"at":[4,5],"step":34,"tiles":[0,0,0,0,0]},{"at":[4,6],"step":40,"tiles":[0,0,0,0,0]},{"at":[4,7],"step":46,"tiles":[0,0,0,0,0]},{"at":[4,8],"step":52,"tiles":[0,0,0,0,0]},{"at":[4,9],"step":58,"tiles":[0,0,0,0,0]},{"at":[4,10],"step":64,"tiles":[0,0,0,0,0]},{"at":[4,11],"step":70,"tiles":[0,0,0,0,0]},{"at":[5,0],"step":5,"tiles":[0,0,0,0,0]},{"at":[5,1],"step":11,"tiles":[0,0,0,0,0]},{"at":[5,2],"step":17,"tiles":[0,0,0,0,0]},{"at":[5,3],"step":23,"tiles":[0,0,0,0,0]},{"at":[5,4],"step":29,"tiles":[0,0,0,0,0]},{"at":[5,5],"step":35,"tiles":[0,0,0,0,0]},{"at":[5,6],"step":41,"tiles":[0,0,0,0,0]},{"at":[5,7],"step":47,"tiles":[0,0,0,0,0]},{"at":[5,8],"step":53,"tiles":[0,0,0,0,0]},{"at":[5,9],"step":59,"tiles":[0,0,0,0,0]},{"at":[5,10],"step":65,"tiles":[0,0,0,0,0]},{"at":[5,11],"step":71,"tiles":[0,0,0,0,0]},{"at":[6,0],"step":72,"tiles":[0,0,0,0,6]},{"at":[6,1],"step":78,"tiles":[0,0,0,0,6]},{"at":[6,2],"step":84,"tiles":[0,0,0,0,6]},{"at":[6,3],"step":90,"tiles":[0,0,0,0,6]},{"at":[6,4],"step":96,"tiles":[0,0,0,0,6]},{"at":[6,5],"step":102,"tiles":[0,0,0,0,6]},{"at":[6,6],"step":108,"tiles":[0,0,0,0,6]},{"at":[6,7],"step":114,"tiles":[0,0,0,0,6]},{"at":[6,8],"step":120,"tiles":[0,0,0,0,6]},{"at":[6,9],"step":126,"tiles":[0,0,0,0,6]},{"at":[6,10],"step":132,"tiles":[0,0,0,0,6]},{"at":[6,11],"step":138,"tiles":[0,0,0,0,6]},{"at":[7,0],"step":73,"tiles":[0,0,0,0,6]},{"at":[7,1],"step":79,"tiles":[0,0,0,0,6]},{"at":[7,2],"step":85,"tiles":[0,0,0,0,6]},{"at":[7,3],"step":91,"tiles":[0,0,0,0,6]},{"at":[7,4],"step":97,"tiles":[0,0,0,0,6]},{"at":[7,5],"step":103,"tiles":[0,0,0,0,6]},{"at":[7,6],"step":109,"tiles":[0,0,0,0,6]},{"at":[7,7],"step":115,"tiles":[0,0,0,0,6]},{"at":[7,8],"step":121,"tiles":[0,0,0,0,6]},{"at":[7,9],"step":127,"tiles":[0,0,0,0,6]},{"at":[7,10],"step":133,"tiles":[0,0,0,0,6]},{"at":[7,11],"step":139,"tiles":[0,0,0,0,6]},{"at":[8,0],"step":74,"tiles":[0,0,0,0,6]},{"at":[8,1],"step":80,"tiles":[0,0,0,0,6]},{"at":[8,2],"step":86,"tiles":[0,0,0,0,6]},{"at":[8,3],"step":92,"tiles":[0,0,0,0,6]},{"at":[8,4],"step":98,"tiles":[0,0,0,0,6]},{"at":[8,5],"step":104,"tiles":[0,0,0,0,6]},{"at":[8,6],"step":110,"tiles":[0,0,0,0,6]},{"at":[8,7],"step":116,"tiles":[0,0,0,0,6]},{"at":[8,8],"step":122,"tiles":[0,0,0,0,6]},{"at":[8,9],"step":128,"tiles":[0,0,0,0,6]},{"at":[8,10],"step":134,"tiles":[0,0,0,0,6]},{"at":[8,11],"step":140,"tiles":[0,0,0,0,6]},{"at":[9,0],"step":75,"tiles":[0,0,0,0,6]},{"at":[9,1],"step":81,"tiles":[0,0,0,0,6]},{"at":[9,2],"step":87,"tiles":[0,0,0,0,6]},{"at":[9,3],"step":93,"tiles":[0,0,0,0,6]},{"at":[9,4],"step":99,"tiles":[0,0,0,0,6]},{"at":[9,5],"step":105,"tiles":[0,0,0,0,6]},{"at":[9,6],"step":111,"tiles":[0,0,0,0,6]},{"at":[9,7],"step":117,"tiles":[0,0,0,0,6]},{"at":[9,8],"step":123,"tiles":[0,0,0,0,6]},{"at":[9,9],"step":129,"tiles":[0,0,0,0,6]},{"at":[9,10],"step":135,"tiles":[0,0,0,0,6]},{"at":[9,11],"step":141,"tiles":[0,0,0,0,6]},{"at":[10,0],"step":76,"tiles":[0,0,0,0,6]},{"at":[10,1],"step":82,"tiles":[0,0,0,0,6]},{"at":[10,2],"step":88,"tiles":[0,0,0,0,6]},{"at":[10,3],"step":94,"tiles":[0,0,0,0,6]},{"at":[10,4],"step":100,"tiles":[0,0,0,0,6]},{"at":[10,5],"step":106,"tiles":[0,0,0,0,6]},{"at":[10,6],"step":112,"tiles":[0,0,0,0,6]},{"at":[10,7],"step":118,"tiles":[0,0,0,0,6]},{"at":[10,8],"step":124,"tiles":[0,0,0,0,6]},{"at":[10,9],"step":130,"tiles":[0,0,0,0,6]},{"at":[10,10],"step":136,"tiles":[0,0,0,0,6]},{"at":[10,11],"step":142,"tiles":[0,0,0,0,6]},{"at":[11,0],"step":77,"tiles":[0,0,0,0,6]},{"at":[11,1],"step":83,"tiles":[0,0,0,0,6]},{"at":[11,2],"step":89,"tiles":[0,0,0,0,6]},{"at":[11,3],"step":95,"tiles":[0,0,0,0,6]},{"at":[11,4],"step":101,"tiles":[0,0,0,0,6]},{"at":[11,5],"step":107,"tiles":[0,0,0,0,6]},{"at":[11,6],"step":113,"tiles":[0,0,0,0,6]},{"at":[11,7],"step":119,"tiles":[0,0,0,0,6]},{"at":[11,8],"step":125,"tiles":[0,0,0,0,6]},{"at":[11,9],"step":131,"tiles":[0,0,0,0,6]},{"at":[11,10],"step":137,"tiles":[0,0,0,0,6]},{"at":[11,11],"step":143,"tiles":[0,0,0,0,6]}],"dependences":[{"kind":"flow","array":"c","pairs":[[0,1],[1,2],[2,3],[3,4],[4,5],[5,6],[6,7],[7,8],[8,9],[9,10],[10,11],[12,13],[13,14],[14,15],[15,16],[16,17],[17,18],[18,19],[19,20],[20,21],[21,22],[22,23],[24,25],[25,26],[26,27],[27,28],[28,29],[29,30],[30,31],[31,32],[32,33],[33,34],[34,35],[36,37],[37,38],[38,39],[39,40],[40,41],[41,42],[42,43],[43,44],[44,45],[45,46],[46,47],[48,49],[49,50],[50,51],[51,52],[52,53],[53,54],[54,55],[55,56],[56,57],[57,58],[58,59],[60,61],[61,62],[62,63],[63,64],[64,65],[65,66],[66,67],[67,68],[68,69],[69,70],[70,71],[72,73],[73,74],[74,75],[75,76],[76,77],[77,78],[78,79],[79,80],[80,81],[81,82],[82,83],[84,85],[85,86],[86,87],[87,88],[88,89],[89,90],[90,91],[91,92],[92,93],[93,94],[94,95],[96,97],[97,98],[98,99],[99,100],[100,101],[101,102],[102,103],[103,104],[104,105],[105,106],[106,107],[108,109],[109,110],[110,111],[111,112],[112,113],[113,114],[114,115],[115,116],[116,117],[117,118],[118,119],[120,121],[121,122],[122,123],[123,124],[124,125],[125,126],[126,127],[127,128],[128,129],[129,130],[130,131],[132,133],[133,134],[134,135],[135,136],[136,137],[137,138],[138,139],[139,140],[140,141],[141,142],[142,143]]}]}]}'
...
--- !Passed
Pass:            polly
Name:            Optimized
DebugLoc:        { File: nests.c, Line: 18, Column: 3 }
Function:        transpose
Args:
  - String:          'optimized loop nest: tiled i by 512, j by 128; proved the innermost loop parallel'
...
--- !Analysis
Pass:            polly
Name:            Guard
DebugLoc:        { File: nests.c, Line: 18, Column: 3 }
Function:        transpose
Args:
  - String:          the original loops run unless the sizes are large enough to gain, subscripts stay inside their rows, what is written overlaps nothing else
...
--- !Analysis
Pass:            nest-description
Name:            Description
DebugLoc:        { File: nests.c, Line: 18, Column: 3 }
Function:        transpose
Args:
  - String:          '{"version":1,"before":["for (c0 = 0; c0 <= n - 1; c0 += 1)  // parallel, i","  for (c1 = 0; c1 <= n - 1; c1 += 1)  // parallel, j","    to[c0][c1] = from[c1][c0];  // S0"],"after":["for (c0 = 0; c0 <= floordiv(n - 1, 512); c0 += 1)  // parallel, tiles of i","  for (c1 = 0; c1 <= floordiv(n - 1, 128); c1 += 1)  // parallel, tiles of j","    for (c2 = 512 * c0; c2 <= min(n - 1, 512 * c0 + 511); c2 += 1)  // parallel, i","      for (c3 = 128 * c1; c3 <= min(n - 1, 128 * c1 + 127); c3 += 1)  // parallel, j","        to[c2][c3] = from[c3][c2];  // S0"],"pictures":[{"statement":"S0","axes":["i","j"],"fixed":[["n",520]],"points":[{"at":[506,122],"step":0,"tiles":[0,0]},{"at":[506,123],"step":1,"tiles":[0,0]},{"at":[506,124],"step":2,"tiles":[0,0]},{"at":[506,125],"step":3,"tiles":[0,0]},{"at":[506,126],"step":4,"tiles":[0,0]},{"at":[506,127],"step":5,"tiles":[0,0]},{"at":[506,128],"step":36,"tiles":[0,1]},{"at":[506,129],"step":37,"tiles":[0,1]},{"at":[506,130],"step":38,"tiles":[0,1]},{"at":[506,131],"step":39,"tiles":[0,1]},{"at":[506,132],"step":40,"tiles":[0,1]},{"at":[506,133],"step":41,"tiles":[0,1]},{"at":[507,122],"step":6,"tiles":[0,0]},{"at":[507,123],"step":7,"tiles":[0,0]},{"at":[507,124],"step":8,"tiles":[0,0]},{"at":[507,125],"step":9,"tiles":[0,0]},{"at":[507,126],"step":10,"tiles":[0,0]},{"at":[507,127],"step":11,"tiles":[0,0]},{"at":[507,128],"step":42,"tiles":[0,1]},{"at":[507,129],"step":43,"tiles":[0,1]},{"at":[507,130],"step":44,"tiles":[0,1]},{"at":[507,131],"step":45,"tiles":[0,1]},{"at":[507,132],"step":46,"tiles":[0,1]},{"at":[507,133],"step":47,"tiles":[0,1]},{"at":[508,122],"step":12,"tiles":[0,0]},{"at":[508,123],"step":13,"tiles":[0,0]},{"at":[508,124],"step":14,"tiles":[0,0]},{"at":[508,125],"step":15,"tiles":[0,0]},{"at":[508,126],"step":16,"tiles":[0,0]},{"at":[508,127],"step":17,"tiles":[0,0]},{"at":[508,128],"step":48,"tiles":[0,1]},{"at":[508,129],"step":49,"tiles":[0,1]},{"at":[508,130],"step":50,"tiles":[0,1]},{"at":[508,131],"step":51,"tiles":[0,1]},{"at":[508,132],"step":52,"tiles":[0,1]},{"at":[508,133],"step":53,"tiles":[0,1]},{"at":[509,122],"step":18,"tiles":[0,0]},{"at":[509,123],"step":19,"tiles":[0,0]},{"at":[509,124],"step":20,"tiles":[0,0]},{"at":[509,125],"step":21,"tiles":[0,0]},{"at":[509,126],"step":22,"tiles":[0,0]},{"at":[509,127],"step":23,"tiles":[0,0]},{"at":[509,128],"step":54,"tiles":[0,1]},{"at":[509,129],"step":55,"tiles":[0,1]},{"at":[509,130],"step":56,"tiles":[0,1]},{"at":[509,131],"step":57,"tiles":[0,1]},{"at":[509,132],"step":58,"tiles":[0,1]},{"at":[509,133],"step":59,"tiles":[0,1]},{"at":[510,122],"step":24,"tiles":[0,0]},{"at":[510,123],"step":25,"tiles":[0,0]},{"at":[510,124],"step":26,"tiles":[0,0]},{"at":[510,125],"step":27,"tiles":[0,0]},{"at":[510,126],"step":28,"tiles":[0,0]},{"at":[510,127],"step":29,"tiles":[0,0]},{"at":[510,128],"step":60,"tiles":[0,1]},{"at":[510,129],"step":61,"tiles":[0,1]},{"at":[510,130],"step":62,"tiles":[0,1]},{"at":[510,131],"step":63,"tiles":[0,1]},{"at":[510,132],"step":64,"tiles":[0,1]},{"at":[510,133],"step":65,"tiles":[0,1]},{"at":[511,122],"step":30,"tiles":[0,0]},{"at":[511,123],"step":31,"tiles":[0,0]},{"at":[511,124],"step":32,"tiles":[0,0]},{"at":[511,125],"step":33,"tiles":[0,0]},{"at":[511,126],"step":34,"tiles":[0,0]},{"at":[511,127],"step":35,"tiles":[0,0]},{"at":[511,128],"step":66,"tiles":[0,1]},{"at":[511,129],"step":67,"tiles":[0,1]},{"at":[511,130],"step":68,"tiles":[0,1]},{"at":[511,131],"step":69,"tiles":[0,1]},{"at":[511,132],"step":70,"tiles":[0,1]},{"at":[511,133],"step":71,"tiles":[0,1]},{"at":[512,122],"step":72,"tiles":[1,0]},{"at":[512,123],"step":73,"tiles":[1,0]},{"at":[512,124],"step":74,"tiles":[1,0]},{"at":[512,125],"step":75,"tiles":[1,0]},{"at":[512,126],"step":76,"tiles":[1,0]},{"at":[512,127],"step":77,"tiles":[1,0]},{"at":[512,128],"step":108,"tiles":[1,1]},{"at":[512,129],"step":109,"tiles":[1,1]},{"at":[512,130],"step":110,"tiles":[1,1]},{"at":[512,131],"step":111,"tiles":[1,1]},{"at":[512,132],"step":112,"tiles":[1,1]},{"at":[512,133],"step":113,"tiles":[1,1]},{"at":[513,122],"step":78,"tiles":[1,0]},{"at":[513,123],"step":79,"tiles":[1,0]},{"at":[513,124],"step":80,"tiles":[1,0]},{"at":[513,125],"step":81,"tiles":[1,0]},{"at":[513,126],"step":82,"tiles":[1,0]},{"at":[513,127],"step":83,"tiles":[1,0]},{"at":[513,128],"step":114,"tiles":[1,1]},{"at":[513,129],"step":115,"tiles":[1,1]},{"at":[513,130],"step":116,"tiles":[1,1]},{"at":[513,131],"step":117,"tiles":[1,1]},{"at":[513,132],"step":118,"tiles":[1,1]},{"at":[513,133],"step":119,"tiles":[1,1]},{"at":[514,122],"step":84,"tiles":[1,0]},{"at":[514,123],"step":85,"tiles":[1,0]},{"at":[514,124],"step":86,"tiles":[1,0]},{"at":[514,125],"step":87,"tiles":[1,0]},{"at":[514,126],"step":88,"tiles":[1,0]},{"at":[514,127],"step":89,"tiles":[1,0]},{"at":[514,128],"step":120,"tiles":[1,1]},{"at":[514,129],"step":121,"tiles":[1,1]},{"at":[514,130],"step":122,"tiles":[1,1]},{"at":[514,131],"step":123,"tiles":[1,1]},{"at":[514,132],"step":124,"tiles":[1,1]},{"at":[514,133],"step":125,"tiles":[1,1]},{"at":[515,122],"step":90,"tiles":[1,0]},{"at":[515,123],"step":91,"tiles":[1,0]},{"at":[515,124],"step":92,"tiles":[1,0]},{"at":[515,125],"step":93,"tiles":[1,0]},{"at":[515,126],"step":94,"tiles":[1,0]},{"at":[515,127],"step":95,"tiles":[1,0]},{"at":[515,128],"step":126,"tiles":[1,1]},{"at":[515,129],"step":127,"tiles":[1,1]},{"at":[515,130],"step":128,"tiles":[1,1]},{"at":[515,131],"step":129,"tiles":[1,1]},{"at":[515,132],"step":130,"tiles":[1,1]},{"at":[515,133],"step":131,"tiles":[1,1]},{"at":[516,122],"step":96,"tiles":[1,0]},{"at":[516,123],"step":97,"tiles":[1,0]},{"at":[516,124],"step":98,"tiles":[1,0]},{"at":[516,125],"step":99,"tiles":[1,0]},{"at":[516,126],"step":100,"tiles":[1,0]},{"at":[516,127],"step":101,"tiles":[1,0]},{"at":[516,128],"step":132,"tiles":[1,1]},{"at":[516,129],"step":133,"tiles":[1,1]},{"at":[516,130],"step":134,"tiles":[1,1]},{"at":[516,131],"step":135,"tiles":[1,1]},{"at":[516,132],"step":136,"tiles":[1,1]},{"at":[516,133],"step":137,"tiles":[1,1]},{"at":[517,122],"step":102,"tiles":[1,0]},{"at":[517,123],"step":103,"tiles":[1,0]},{"at":[517,124],"step":104,"tiles":[1,0]},{"at":[517,125],"step":105,"tiles":[1,0]},{"at":[517,126],"step":106,"tiles":[1,0]},{"at":[517,127],"step":107,"tiles":[1,0]},{"at":[517,128],"step":138,"tiles":[1,1]},{"at":[517,129],"step":139,"tiles":[1,1]},{"at":[517,130],"step":140,"tiles":[1,1]},{"at":[517,131],"step":141,"tiles":[1,1]},{"at":[517,132],"step":142,"tiles":[1,1]},{"at":[517,133],"step":143,"tiles":[1,1]}],"dependences":[]}]}'
...
--- !Missed
Pass:            polly
Name:            Call
DebugLoc:        { File: nests.c, Line: 27, Column: 7 }
Function:        logged
Args:
  - String:          'loop nest at line 24 not optimized: it calls `record`, which may have side effects; move the call out of the loop, or make the function inlinable or `const`'
...
--- !Missed
Pass:            polly
Name:            Unprofitable
DebugLoc:        { File: nests.c, Line: 32, Column: 3 }
Function:        scale
Args:
  - String:          'loop nest not optimized: no other order of these loops is expected to be faster'
...
--- !Analysis
Pass:            loop-vectorize
Name:            UnsafeDep
DebugLoc:        { File: nests.c, Line: 7, Column: 15 }
Function:        recurrence
Args:
  - String:          'loop not vectorized: '
  - String:          'unsafe dependent memory operations in loop. Use #pragma clang loop distribute(enable) to allow loop distribution to attempt to isolate the offending operations into a separate loop'
  - String:          "\nBackward loop carried data dependence that prevents store-to-load forwarding."
  - String:          ' Memory location is the same as accessed at '
  - Location:        'nests.c:7:17'
    DebugLoc:        { File: nests.c, Line: 7, Column: 17 }
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: nests.c, Line: 6, Column: 5 }
Function:        recurrence
Args:
  - String:          loop not vectorized
...
--- !Missed
Pass:            slp-vectorizer
Name:            NotBeneficial
DebugLoc:        { File: nests.c, Line: 7, Column: 17 }
Function:        recurrence
Args:
  - String:          'List vectorization was possible but not beneficial with cost '
  - Cost:            '0'
  - String:          ' >= '
  - Treshold:        '0'
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: nests.c, Line: 6, Column: 5 }
Function:        recurrence
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '2'
  - String:          ' with run-time trip count'
...
--- !AnalysisFPCommute
Pass:            loop-vectorize
Name:            CantReorderFPOps
DebugLoc:        { File: nests.c, Line: 14, Column: 17 }
Function:        product
Args:
  - String:          'loop not vectorized: cannot prove it is safe to reorder floating-point operations'
...
--- !Passed
Pass:            loop-vectorize
Name:            Vectorized
DebugLoc:        { File: nests.c, Line: 33, Column: 5 }
Function:        scale
Args:
  - String:          'vectorized '
  - String:          ''
  - String:          'loop (vectorization width: '
  - VectorizationFactor: '2'
  - String:          ', interleaved count: '
  - InterleaveCount: '2'
  - String:          ')'
...
--- !Passed
Pass:            slp-vectorizer
Name:            StoresVectorized
DebugLoc:        { File: nests.c, Line: 14, Column: 30 }
Function:        product.polly
Args:
  - String:          'Stores SLP vectorized with cost '
  - Cost:            '-2'
  - String:          ' and with tree size '
  - TreeSize:        '2'
...
--- !Missed
Pass:            regalloc
Name:            LoopSpillReloadCopies
DebugLoc:        { File: nests.c, Line: 5, Column: 3 }
Function:        recurrence
Args:
  - NumVRCopies:     '1'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '3.500000e+00'
  - String:          ' total copies cost '
  - String:          generated in loop
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: nests.c, Line: 4, Column: 0 }
Function:        recurrence
Args:
  - NumStackBytes:   '40'
  - String:          ' stack bytes in function '''
  - Function:        recurrence
  - String:          ''''
...
--- !Analysis
Pass:            asm-printer
Name:            InstructionMix
DebugLoc:        { File: nests.c, Line: 0, Column: 0 }
Function:        recurrence
Args:
  - String:          'BasicBlock: '
  - BasicBlock:      ''
  - String:          "\n"
  - String:          CMP32ri
  - String:          ': '
  - INST_CMP32ri:    '1'
  - String:          "\n"
  - String:          JCC_1
  - String:          ': '
  - INST_JCC_1:      '1'
  - String:          "\n"
...
