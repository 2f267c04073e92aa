//! The instruction set (JVMS 6.5): names for the opcodes that matter here, and the size and stack effect of all.

pub const ACONST_NULL: u8 = 1;
pub const ICONST_0: u8 = 3;
pub const LCONST_0: u8 = 9;
pub const FCONST_0: u8 = 11;
pub const DCONST_0: u8 = 14;
pub const SIPUSH: u8 = 17;
pub const LDC: u8 = 18;
pub const LDC_W: u8 = 19;
pub const LDC2_W: u8 = 20;
pub const ILOAD: u8 = 21;
pub const LLOAD: u8 = 22;
pub const ALOAD: u8 = 25;
pub const ILOAD_0: u8 = 26;
pub const ALOAD_0: u8 = 42;
pub const ALOAD_3: u8 = 45;
pub const IALOAD: u8 = 46;
pub const LALOAD: u8 = 47;
pub const AALOAD: u8 = 50;
pub const SALOAD: u8 = 53;
pub const ISTORE: u8 = 54;
pub const LSTORE: u8 = 55;
pub const ASTORE: u8 = 58;
pub const ISTORE_0: u8 = 59;
pub const ASTORE_0: u8 = 75;
pub const ASTORE_3: u8 = 78;
pub const IASTORE: u8 = 79;
pub const LASTORE: u8 = 80;
pub const AASTORE: u8 = 83;
pub const SASTORE: u8 = 86;
pub const POP: u8 = 87;
pub const POP2: u8 = 88;
pub const DUP: u8 = 89;
pub const DUP_X2: u8 = 91;
pub const DUP2: u8 = 92;
pub const DUP2_X2: u8 = 94;
pub const SWAP: u8 = 95;
pub const IDIV: u8 = 108;
pub const LDIV: u8 = 109;
pub const IREM: u8 = 112;
pub const LREM: u8 = 113;
pub const IINC: u8 = 132;
pub const I2L: u8 = 133;
pub const F2D: u8 = 141;
pub const IFEQ: u8 = 153;
pub const IF_ICMPEQ: u8 = 159;
pub const IF_ACMPNE: u8 = 166;
pub const GOTO: u8 = 167;
pub const JSR: u8 = 168;
pub const RET: u8 = 169;
pub const TABLESWITCH: u8 = 170;
pub const LOOKUPSWITCH: u8 = 171;
pub const IRETURN: u8 = 172;
pub const LRETURN: u8 = 173;
pub const ARETURN: u8 = 176;
pub const RETURN: u8 = 177;
pub const GETSTATIC: u8 = 178;
pub const PUTSTATIC: u8 = 179;
pub const GETFIELD: u8 = 180;
pub const PUTFIELD: u8 = 181;
pub const INVOKEVIRTUAL: u8 = 182;
pub const INVOKESPECIAL: u8 = 183;
pub const INVOKESTATIC: u8 = 184;
pub const INVOKEINTERFACE: u8 = 185;
pub const INVOKEDYNAMIC: u8 = 186;
pub const NEW: u8 = 187;
pub const ARRAYLENGTH: u8 = 190;
pub const ATHROW: u8 = 191;
pub const CHECKCAST: u8 = 192;
pub const INSTANCEOF: u8 = 193;
pub const WIDE: u8 = 196;
pub const MULTIANEWARRAY: u8 = 197;
pub const IFNULL: u8 = 198;
pub const IFNONNULL: u8 = 199;
pub const GOTO_W: u8 = 200;
pub const JSR_W: u8 = 201;

/// The size of an instruction other than a switch or `wide`; `None` for an opcode that does not exist.
pub fn size(opcode: u8) -> Option<usize> {
    Some(match opcode {
        16 | 18 | ILOAD..=ALOAD | ISTORE..=ASTORE | RET | 188 => 2,
        SIPUSH | LDC_W | 20 | IINC | IFEQ..=JSR | GETSTATIC..=INVOKESTATIC | NEW | 189 | 192 | 193 => 3,
        IFNULL | IFNONNULL => 3,
        MULTIANEWARRAY => 4,
        INVOKEINTERFACE | INVOKEDYNAMIC | GOTO_W | JSR_W => 5,
        202.. => return None,
        _ => 1,
    })
}

pub fn is_conditional(opcode: u8) -> bool {
    matches!(opcode, IFEQ..=IF_ACMPNE | IFNULL | IFNONNULL)
}

/// The conditional branch that is taken exactly when this one is not.
pub fn negated(conditional: u8) -> u8 {
    if conditional >= IFNULL { conditional ^ 1 } else { ((conditional + 1) ^ 1) - 1 }
}

/// The slots popped and pushed, for an opcode that names no member and neither moves nor copies a value.
pub fn stack_effect(opcode: u8) -> (usize, usize) {
    // Arithmetic opcodes alternate between one-slot and two-slot operands.
    let width = 1 + usize::from(opcode % 2);
    match opcode {
        // Constants
        9 | 10 | 14 | 15 | 20 => (0, 2),
        ACONST_NULL..=LDC_W | JSR | JSR_W | NEW => (0, 1),
        // Array loads and stores
        47 | 49 => (2, 2),
        46..=53 => (2, 1),
        80 | 82 => (4, 0),
        79..=86 => (3, 0),
        // Binary operators, negation, shifts
        96..=115 | 126..=131 => (2 * width, width),
        116..=119 => (width, width),
        120..=125 => (width + 1, width),
        // Conversions and comparisons, then `newarray`, `anewarray`, `arraylength`, `instanceof`
        133 | 135 | 140 | 141 => (1, 2),
        136 | 137 | 142 | 144 | 149 | 150 => (2, 1),
        138 | 143 => (2, 2),
        148 | 151 | 152 => (4, 1),
        134 | 139 | 145..=147 | 188..=190 | 193 => (1, 1),
        // Pops, branches, monitors
        87 | IFEQ..=158 | TABLESWITCH | LOOKUPSWITCH | 194 | 195 | IFNULL | IFNONNULL => (1, 0),
        88 | 159..=IF_ACMPNE => (2, 0),
        _ => (0, 0),
    }
}
