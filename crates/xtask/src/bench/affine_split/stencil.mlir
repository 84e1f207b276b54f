// A five-point stencil. Border cells are copied.
#interior = affine_set<(i, j) : (i >= 1, i <= 254, j >= 1, j <= 254)>
func.func @kernel(%in: memref<256x256xf32>, %unused: memref<1xf32>, %out: memref<256x256xf32>) {
  %fifth = arith.constant 0.2 : f32
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      %centre = affine.load %in[%i, %j] : memref<256x256xf32>
      %new = affine.if #interior(%i, %j) -> f32 {
        %north = affine.load %in[%i - 1, %j] : memref<256x256xf32>
        %south = affine.load %in[%i + 1, %j] : memref<256x256xf32>
        %west = affine.load %in[%i, %j - 1] : memref<256x256xf32>
        %east = affine.load %in[%i, %j + 1] : memref<256x256xf32>
        %column = arith.addf %north, %south : f32
        %row = arith.addf %west, %east : f32
        %ring = arith.addf %column, %row : f32
        %sum = arith.addf %ring, %centre : f32
        %mean = arith.mulf %sum, %fifth : f32
        affine.yield %mean : f32
      } else {
        affine.yield %centre : f32
      }
      affine.store %new, %out[%i, %j] : memref<256x256xf32>
    }
  }
  return
}
